import { expect, test } from "vitest";
import { asLastDrawn } from "../../engine/drawn.ts";

test.for([
  ["a progress bar", "10%\r100%\r\nnext", "100%\nnext"],
  ["npm's spinner, once erased", "\x1b[1G\x1b[0K⠙\x1b[1G\x1b[0K\r\n⠹\x1b[1G\x1b[0Kadded 3\r\n", "\nadded 3\n"],
  ["a colour that ends after the return", "\x1b[31mred\r\x1b[0m\n", "red\n"],
  ["grep's colours, which erase to the line's end", "a \x1b[01;31m\x1b[Kmatch\x1b[m\x1b[K b\r\n", "a match b\n"],
  ["a title with spaces", "\x1b]0;my title\x07text", "text"],
])("%s reads as the terminal left it", ([, output, shown]) => {
  expect(asLastDrawn(output)).toBe(shown);
});
