import { join } from "node:path";
import { invalidInput, messageOf } from "../../../engine/errors.ts";
import { type Fields, isMap } from "../../../engine/json.ts";
import type { Detected, Folder } from "./folder.ts";

const MANAGERS = {
  npm: {
    locks: ["package-lock.json", "npm-shrinkwrap.json"],
    install: "npm ci",
    unlocked: "npm install --no-package-lock",
    relock: "npm install --package-lock-only --ignore-scripts",
  },
  pnpm: {
    locks: ["pnpm-lock.yaml"],
    install: "pnpm install --frozen-lockfile",
    unlocked: "pnpm install --no-lockfile",
    relock: "pnpm install --lockfile-only --no-frozen-lockfile",
  },
  yarn: {
    locks: ["yarn.lock"],
    install: "yarn install --frozen-lockfile",
    unlocked: "yarn install --no-lockfile",
    relock: "yarn install --ignore-scripts",
  },
  bun: {
    locks: ["bun.lock", "bun.lockb"],
    install: "bun install --frozen-lockfile",
    unlocked: "bun install --no-save",
    relock: "bun install --lockfile-only",
  },
};
type Manager = keyof typeof MANAGERS;

/** From version 2, yarn has other flags. */
const MODERN_YARN = {
  locks: ["yarn.lock"],
  install: "yarn install --immutable",
  unlocked: "yarn install",
  relock: "yarn install --mode=update-lockfile",
};

/** By the exact name of a dependency. SvelteKit has vite too, so it comes first. */
const FRAMEWORKS = { "@sveltejs/kit": "sveltekit", next: "nextjs", vite: "vite" };
const TAKES_PORT_FLAG = /\b(vite|next|nuxt|nuxi|astro)\b[^&|;]*$/;

export function detectNode(folder: Folder): Detected | undefined {
  if (!folder.has("package.json")) return undefined;
  const manifest = readManifest(folder);
  const section = (name: string): Fields => (isMap(manifest[name]) ? manifest[name] : {});
  const dependencies = { ...section("dependencies"), ...section("devDependencies") };
  const scripts = section("scripts");

  const [declared, version = ""] = String(manifest.packageManager).split("@");
  const names = Object.keys(MANAGERS) as Manager[];
  const manager =
    names.find((name) => name === declared) ?? names.find((name) => folder.has(...MANAGERS[name].locks)) ?? "npm";
  const isModernYarn = manager === "yarn" && (Number.parseInt(version, 10) > 1 || folder.has(".yarnrc.yml"));
  const { locks, install, unlocked, relock } = isModernYarn ? MODERN_YARN : MANAGERS[manager];
  const lock = folder.has(...locks);

  const script = (...wanted: string[]): string | undefined => {
    // "npm init" writes a test script that only fails.
    const name = wanted.find((each) => scripts[each] && !String(scripts[each]).includes("no test specified"));
    return name && `${manager} run ${name}`;
  };
  // Other servers are expected to read PORT from the environment.
  const portFlag = TAKES_PORT_FLAG.test(String(scripts.dev)) ? `${manager === "npm" ? " --" : ""} --port $PORT` : "";
  return {
    type: Object.entries(FRAMEWORKS).find(([name]) => name in dependencies)?.[1] ?? "node",
    package_manager: manager,
    install: lock ? install : unlocked,
    lint: script("lint"),
    check: script("check", "typecheck"),
    test: script("test"),
    dev: script("dev")?.concat(portFlag),
    regenerate: lock ? { [lock]: relock } : undefined,
  };
}

function readManifest(folder: Folder): Fields {
  try {
    const manifest: unknown = JSON.parse(folder.read("package.json"));
    return isMap(manifest) ? manifest : {};
  } catch (thrown) {
    throw invalidInput(`${join(folder.path, "package.json")} is not valid JSON: ${messageOf(thrown)}`);
  }
}
