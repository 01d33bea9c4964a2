import { Box, useApp } from "ink";
import { type ReactNode, useLayoutEffect } from "react";
import { useMonitor } from "./context.ts";
import type { Footer } from "./footer.ts";
import type { Binding } from "./keys.ts";
import { dim, Line, type Span } from "./span.tsx";

interface FrameProps {
  title: Span[];
  footer: Footer;
  /** The first one that has a key gets it. False stands for one that does not apply now. */
  bindings: (Binding | false | undefined)[];
  children: ReactNode;
}

/** The rows that a frame leaves for its content. */
export function useBodyHeight(): number {
  return useMonitor().height - 3;
}

/** A screen's title, its content and its last line. It takes the keys while it is on top. */
export function Frame({ title, footer, bindings: own, children }: FrameProps) {
  const { width, isShown, keyHandler, back } = useMonitor();
  const height = useBodyHeight();
  const { exit } = useApp();
  const bindings = [
    ...own,
    back && { keys: ["escape", "leftArrow", "h"], hint: footer.filter ? undefined : "esc back", act: back },
    { keys: ["q"], hint: "q quit", act: () => exit() },
  ].flatMap((binding) => binding || []);
  useLayoutEffect(() => {
    if (!isShown) return;
    keyHandler.current = (key) => footer.take(key) || bindings.find(({ keys }) => keys.includes(key))?.act(key);
  });
  if (!isShown) return null;

  return (
    <Box flexDirection="column" width={width}>
      <Line spans={title} />
      <Rule />
      <Box flexDirection="column" height={height} overflow="hidden">
        <Box flexDirection="column" flexShrink={0}>
          {children}
        </Box>
      </Box>
      <Line spans={footer.spans ?? hintsOf(bindings, width)} />
    </Box>
  );
}

export function Rule({ label }: { label?: string }) {
  const start = label ? `── ${label} ` : "";
  return <Line spans={[dim(start.padEnd(useMonitor().width, "─"))]} />;
}

/** Where they do not all fit, the first ones go, since how to move is easiest to guess. */
function hintsOf(bindings: Binding[], width: number): Span[] {
  const hints = bindings.flatMap(({ hint }) => hint ?? []);
  while (hints.length > 1 && hints.join("  ").length > width) hints.shift();
  return hints.flatMap((hint, index) => {
    const [key = "", ...words] = hint.split(" ");
    return [{ text: `${index > 0 ? "  " : ""}${key} ` }, dim(words.join(" "))];
  });
}
