/** Their large libraries stay out of the script that every other command loads. They start from dist/main.js. */
export const LONG_LIVED_COMMANDS: readonly string[] = ["mcp", "monitor", "serve"];
