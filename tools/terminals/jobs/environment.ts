import { quote } from "../../../engine/process/quote.ts";
import { withoutMarkers } from "../../../engine/process/supervisor.ts";
import { PARENT_AGENT_VARIABLES } from "../../agents/nesting.ts";

/** These describe the terminal or the shell that flow runs in. A pane has its own. */
const OF_THIS_TERMINAL = [
  /^(TERM|TERM_.*|TERMINFO|COLORTERM|COLUMNS|LINES|GPG_TTY|WINDOWID|STY)$/,
  /^(TMUX|TMUX_PANE|ZMX_SESSION|CMUX_.*_ID|(GHOSTTY|ITERM|KITTY|WEZTERM)_.*)$/,
  /^(_|SHELL|SHLVL|PWD|OLDPWD|PS\d|PROMPT_COMMAND|ZDOTDIR|SHELLOPTS|BASHOPTS|E?UID|PPID)$/,
];
/** Whoever works in a pane is not the agent that delegated to it. */
const OF_THE_CALLER = [
  ...PARENT_AGENT_VARIABLES,
  ...["FLOW_AGENT", "FLOW_AGENT_RUN", "FLOW_AGENT_OUTBOX", "FLOW_AGENT_CALLERS", "FLOW_JOB"],
];

/** A script that lays a step's environment over a pane's. */
export function environmentScript(env: Record<string, string>): string {
  const { PATH, ...others } = withoutMarkers(env);
  const exported = Object.entries(others)
    .filter(([name]) => /^[a-z_]\w*$/i.test(name) && !OF_THIS_TERMINAL.some((pattern) => pattern.test(name)))
    .map(([name, value = ""]) => `export ${name}=${quote(value)}`);
  const path = PATH ? [`export PATH=${quote(PATH)}"\${PATH:+:$PATH}"`] : [];
  return `${[...exported, ...path, `unset ${OF_THE_CALLER.join(" ")}`].join("\n")}\n`;
}
