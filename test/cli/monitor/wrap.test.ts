import fc from "fast-check";
import { expect, test } from "vitest";
import wrapAnsi from "wrap-ansi";
import { wrap } from "../../../cli/monitor/wrap.ts";

test("wrapped lines fit the terminal, lose nothing but spaces, and split no character", () => {
  const unit = fc.constantFrom(..."ab   é—✓日本한Ｗ🎉✅⌚");
  const property = fc.property(
    fc.string({ unit, maxLength: 200, size: "max" }),
    fc.integer({ min: 2, max: 40 }),
    (text, width) => {
      const lines = wrap([{ text }], width).map((line) => line.text);
      expect(lines.join("").replaceAll(" ", "")).toBe(text.replaceAll(" ", ""));
      for (const line of lines) {
        expect(line.isWellFormed()).toBe(true);
        expect(wrapAnsi(line, width, { hard: true, trim: false })).toBe(line);
      }
    },
  );
  fc.assert(property, { seed: 1 });
});
