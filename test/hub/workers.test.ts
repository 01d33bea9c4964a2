import { expect } from "vitest";
import { openTerminal } from "../cli/monitor/rig.ts";
import { testWith } from "../rig/programs.ts";
import { repository } from "../workers/rig.ts";
import { openPage } from "./browser.ts";
import { serve } from "./rig.ts";

testWith("chromium", "tmux")("a worker shows in both views, and the page harvests it", async () => {
  const box = repository();
  const [hub] = await Promise.all([serve(box), box.worker("refunds", { "refund.js": "" })]);
  const terminal = openTerminal(box);
  const page = await openPage(hub.url);

  await terminal.shows("spawn-worker");
  terminal.press("3");
  await terminal.shows(/› refunds +finished +1 ahead +\d+ +Build refunds/);
  expect((await hub.get("/monitor")).workers).toMatchObject([{ branch: "refunds", ahead: 1 }]);

  await page.getByRole("link", { name: "Workers" }).click();
  await page.shows(/refunds\s+finished\s+Build refunds\s+from trunk · 1 ahead/, ".worker");
  await page.getByRole("link", { name: "Harvest…" }).click();
  expect(await page.getByLabel("branch", { exact: true }).inputValue()).toBe("refunds");
  await page.press("Start harvest-and-rebase");
  await page.shows("passed", "h1");
  expect(box.exists("refund.js")).toBe(true);
  await page.getByRole("link", { name: "Workers" }).click();
  await page.shows("No workers");
});
