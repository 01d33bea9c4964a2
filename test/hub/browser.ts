import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { findProgram } from "../rig/programs.ts";
import { PATIENCE } from "./rig.ts";

let launched = null;
let home = null;

afterAll(async () => {
  await (await launched)?.close();
  if (home) rmSync(home, { recursive: true, force: true, maxRetries: 5 });
});

/** A fresh tab in the file's one Chromium. The test fails if the page throws, or asks another server for anything. */
export async function openPage(url, options = {}) {
  home ??= mkdtempSync(join(tmpdir(), "flow-chromium-"));
  launched ??= chromium.launch({
    executablePath: findProgram("chromium"),
    args: ["--disable-gpu", "--disable-software-rasterizer"],
    env: { HOME: home, PATH: "/usr/bin:/bin" },
  });
  const context = await (await launched).newContext({
    viewport: { width: 1280, height: 800 },
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(PATIENCE.timeout);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
  page.on("request", (sent) => new URL(sent.url()).origin !== new URL(url).origin && faults.push(sent.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return Object.assign(page, {
    /** Waits until the element's visible text has this in it. */
    shows: (content, selector = "body") =>
      expect.poll(async () => (await page.locator(selector).allInnerTexts()).join("\n"), PATIENCE).toMatch(content),
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
  });
}
