import { join } from "node:path";
import { test } from "vitest";
import which from "which";
import { ROOT } from "./sandbox.ts";

const SEARCHED = `${join(ROOT, "test/programs/node_modules/.bin")}:${process.env.PATH}`;

/** The path of a real program that tests drive, or null. */
export function findProgram(name) {
  return which.sync(name, { path: SEARCHED, nothrow: true });
}

/** `test`, for tests that need these programs. Without one they are skipped and say so, and under CI they fail. */
export function testWith(...programs) {
  const missing = programs.filter((name) => !findProgram(name)).join(", ");
  if (!missing) return test;
  return (title) =>
    test(title, ({ skip }) => {
      if (process.env.CI) throw new Error(`Not installed: ${missing}`);
      skip(`not installed: ${missing}`);
    });
}
