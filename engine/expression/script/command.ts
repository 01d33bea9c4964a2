/** What a `run` key comes to, once its values are known. */
export type Command =
  | { argv: string[] }
  | {
      script: string;
      variables: Record<string, string>;
      /** With its values in place: for people to read, never for a shell. */
      shown: string;
    };
