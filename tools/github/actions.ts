import { oneLine, printable } from "../../engine/text.ts";

const MESSAGE_LIMIT = 4000;

export interface Annotation {
  level: "error" | "warning" | "notice";
  title: string;
  message: string;
  file?: string;
  line?: number;
  endLine?: number;
}

/** The workflow command that makes GitHub Actions show a message at a line. */
export function annotation({ level, message, ...properties }: Annotation): string {
  const listed = Object.entries(properties)
    .filter(([, value]) => value)
    .map(([name, value]) => `${name}=${encode(oneLine(String(value)), /[%:,]/g)}`);
  return `::${level} ${listed.join(",")}::${encode(printable(message).slice(0, MESSAGE_LIMIT), /[%\n]/g)}`;
}

function encode(text: string, special: RegExp): string {
  return text.replaceAll("##[", "## [").replace(special, encodeURIComponent);
}
