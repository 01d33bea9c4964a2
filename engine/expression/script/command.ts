/** What a `run` step executes. */
export type Command = { script: string; variables: Record<string, string> } | { argv: string[] };
