import type { Detected, Folder } from "./folder.ts";

const MANIFESTS = ["pyproject.toml", "requirements.txt", "requirements-dev.txt", "Pipfile", "setup.py"];

const MANAGERS = [
  { name: "poetry", lock: "poetry.lock", install: "poetry install", relock: "poetry lock" },
  { name: "uv", lock: "uv.lock", install: "uv sync --locked", relock: "uv lock" },
  { name: "pipenv", lock: "Pipfile.lock", install: "pipenv sync --dev", relock: "pipenv lock" },
];

export function detectPython(folder: Folder): Detected | undefined {
  if (!folder.has(...MANIFESTS)) return undefined;
  const manifests = folder.read(...MANIFESTS);
  const manager = MANAGERS.find(({ lock }) => folder.has(lock));
  const python = manager ? `${manager.name} run python` : ".venv/bin/python";
  const isDjango = folder.has("manage.py");
  const test = /\bpytest\b/.test(manifests)
    ? "-m pytest"
    : isDjango
      ? "manage.py test"
      : folder.has("tests") && "-m unittest discover -s tests";
  return {
    type: "python",
    package_manager: manager?.name ?? "pip",
    install: manager?.install ?? pipInstall(folder),
    lint: /["'\n]ruff\b/.test(`\n${manifests}`) ? `${python} -m ruff check` : undefined,
    test: test && `${python} ${test}`,
    dev: isDjango && `${python} manage.py runserver $PORT`,
    regenerate: manager && { [manager.lock]: manager.relock },
  };
}

/** Each worktree gets its own environment, which git ignores: in a shared one, the last install would win. */
function pipInstall(folder: Folder): string {
  const lists = ["requirements.txt", "requirements-dev.txt"]
    .filter((file) => folder.has(file))
    .map((file) => `-r ${file}`);
  const wanted = lists.join(" ") || "-e .";
  return `python3 -m venv .venv && echo '*' > .venv/.gitignore && .venv/bin/pip install ${wanted}`;
}
