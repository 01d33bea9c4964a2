import { useState } from "react";
import { messageOf } from "../../engine/errors.ts";
import { useMonitor } from "./context.ts";
import type { Binding } from "./keys.ts";
import { dim, type Span } from "./span.tsx";
import { widthOf } from "./wrap.ts";

interface Prompt {
  label: string;
  text: string;
  /** It takes one key, and `y` is yes. */
  isConfirmation?: boolean;
  onChange?(text: string): void;
  onDone?(text: string): void;
}

/** The last line of a screen, where it asks things and says how they went. */
export interface Footer {
  /** In place of the hints, if there is something to say. */
  spans: Span[] | undefined;
  filter: string;
  filterBindings: Binding[];
  /** Whether a prompt took the key. */
  take(key: string): boolean;
  ask(label: string, work: (text: string) => Promise<unknown>): void;
  confirm(question: string, work: () => Promise<unknown>): void;
}

export function useFooter(): Footer {
  const { width } = useMonitor();
  const [prompt, setPrompt] = useState<Prompt>();
  const [notice, setNotice] = useState<Span>();
  const [filter, setFilter] = useState("");

  function perform(work: Promise<unknown>): void {
    setNotice(dim("Working…"));
    work.then(
      () => setNotice(undefined),
      (thrown) => setNotice({ text: messageOf(thrown), tone: "bad" }),
    );
  }

  function take(key: string): boolean {
    setNotice(undefined);
    if (!prompt) return false;
    const { text, isConfirmation, onChange, onDone } = prompt;
    if (isConfirmation || key === "return" || key === "escape") {
      setPrompt(undefined);
      if (key === (isConfirmation ? "y" : "return")) onDone?.(text);
      else onChange?.("");
    } else {
      const edited = edit(text, key);
      setPrompt({ ...prompt, text: edited });
      onChange?.(edited);
    }
    return true;
  }

  return {
    spans: prompt ? drawPrompt(prompt, width) : notice && [notice],
    filter,
    filterBindings: [
      { keys: ["/"], hint: "/ filter", act: () => setPrompt({ label: "Filter:", text: filter, onChange: setFilter }) },
      ...(filter ? [{ keys: ["escape"], hint: `esc clear "${filter}"`, act: () => setFilter("") }] : []),
    ],
    take,
    ask: (label, work) => setPrompt({ label, text: "", onDone: (text) => perform(work(text)) }),
    confirm: (question, work) =>
      setPrompt({ label: `${question} (y/n)`, text: "", isConfirmation: true, onDone: () => perform(work()) }),
  };
}

/** Once the line is full, its start gives way to what is being typed. */
function drawPrompt({ label, text }: Prompt, width: number): Span[] {
  const line = `${label} ${text}▏`;
  if (widthOf(line) <= width || !text) return [{ text: `${label} `, tone: "warn" }, { text: `${text}▏` }];
  return [{ text: `…${[...line].slice(-Math.floor(width / 2)).join("")}` }];
}

function edit(text: string, key: string): string {
  if (key === "backspace" || key === "delete") return [...text].slice(0, -1).join("");
  return [...key].length === 1 ? text + key : text;
}
