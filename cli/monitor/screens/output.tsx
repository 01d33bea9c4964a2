import { useMemo, useState } from "react";
import { readStepOutput, type StepOutput } from "../../../hub/read/step-output.ts";
import { FRAME_MS, useMonitor, useNow, useRead } from "../context.ts";
import { markOf } from "../marks.ts";
import { dim, type Span } from "../span.tsx";
import { TextScreen } from "./text.tsx";
import { useRun } from "./use-run.ts";

interface Part {
  name: string;
  text: string;
  /** The whole of it, where `text` is only the end. */
  file?: string;
}

/** A step's scrollback: what it printed, what it was given, and its fields. */
export function OutputScreen({ id, path }: { id: string; path: string }) {
  const { watcher } = useMonitor();
  const { data: run } = useRun(id);
  const step = run?.steps.find((each) => each.path === path);
  const isRunning = step?.status === "running";
  const tick = Math.floor(useNow(isRunning ? FRAME_MS : undefined) / FRAME_MS);
  const { data: output } = useRead(
    () => readStepOutput(watcher.runs.run(id), path),
    `${step?.status} ${step?.started} ${isRunning && tick}`,
  );
  const [chosen, setChosen] = useState<string>();
  const parts = output ? partsOf(output) : [];
  const part = parts.find(({ name }) => name === chosen) ?? parts[0];

  const silence = step?.started ? `It has printed nothing${isRunning ? " yet" : ""}.` : "It has not run.";
  const otherwise = step ? silence : "";
  const { text, file } = part ?? {};
  const problem = step?.error?.message;
  const paragraphs = useMemo(
    (): Span[] => [
      ...(file ? [dim(`(Only the end is here. All of it is in ${run?.dir}/${file})`)] : []),
      text === undefined ? dim(otherwise) : { text: text.trimEnd() },
      ...(problem ? [{ text: `\n${problem}`, tone: "bad" } as const] : []),
    ],
    [text, file, otherwise, problem, run?.dir],
  );

  const next = () => part && setChosen(parts[(parts.indexOf(part) + 1) % parts.length]?.name);
  const title = [
    markOf(step?.status ?? "pending"),
    { text: `${path}  `, bold: true },
    ...parts.map(({ name }): Span => (name === part?.name ? { text: `[${name}]`, tone: "busy" } : dim(` ${name} `))),
  ];
  const binding = parts.length > 1 && { keys: ["tab"], hint: "tab switch", act: next };
  return <TextScreen title={title} paragraphs={paragraphs} binding={binding} startsAtEnd />;
}

function partsOf({ files, fields }: StepOutput): Part[] {
  const parts = files.map(({ name, text, truncated, file }) => ({ name, text, file: truncated ? file : undefined }));
  return fields ? [...parts, { name: "fields", text: JSON.stringify(fields, null, 2) }] : parts;
}
