import { expect, test } from "vitest";
import { guessKind } from "../../../steps/worker/guess-kind.ts";

test.each([
  ["Add a login form", [], "ui"],
  ["Fix the total in src/lib/Cart.svelte.", [], "ui"],
  ["Show what the server sends", ["src/components/Feed.tsx"], "ui"],
  ["Add an endpoint and document it", [], "api"],
  ["Build the guide rails for the database", [], "api"],
  ["Cache the Docker layers in CI", [], "infra"],
  ["Add a --json flag", [], "cli"],
  ["Document the API", [], "docs"],
  ["Update the README with the new endpoint", [], "docs"],
  ["Explain the login form", ["docs/login.md"], "docs"],
  ["Mention it in CHANGELOG.md", [], "docs"],
  ["Make it quicker", [], "api"],
])("%s %j is %s", (task, files, kind) => {
  expect(guessKind(task, files)).toBe(kind);
});
