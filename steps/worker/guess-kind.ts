/** Signs of each kind of task, in its words and in the paths that it names. A tie goes to the one listed first. */
const SIGNS = {
  api: {
    words:
      /\b(apis?|endpoints?|servers?|backend|handlers?|routes?|database|sql|migrations?|auth\w*|graphql|webhooks?)\b/gi,
    paths: /(^|\/)(api|server|db|migrations|handlers|controllers|models)\/|\+server\.|\.(sql|graphql|proto)$/i,
  },
  ui: {
    words:
      /\b(ui|frontend|components?|pages?|buttons?|forms?|modals?|dialogs?|css|styles?|layout|themes?|dark mode|stories|storybook)\b/gi,
    paths: /(^|\/)components\/|\.(svelte|vue|tsx|jsx|html|s?css)$/i,
  },
  infra: {
    words: /\b(ci|docker\w*|deploy\w*|terraform|kubernetes|k8s|helm|pipelines?|infra\w*|github actions)\b/gi,
    paths: /(^|\/)(\.github|infra|deploy|k8s)\/|dockerfile|compose\.ya?ml$|\.tf$/i,
  },
  cli: {
    words: /\b(cli|command[- ]line|subcommands?|flags?|argv|exit codes?|plugins?)\b|(?<=\s)--\w+/gi,
    paths: /(^|\/)(cli|cmd|bin)[/.]|\.sh$/i,
  },
};
const DOCS = {
  words: /\b(docs?|document(ation)?|readme|changelog|guides?|tutorials?|typos?)\b/i,
  paths: /\.(mdx?|rst|adoc)$|^docs?\//i,
  /** "Document the API" is about docs, and "Add an endpoint and document it" is not. */
  opening:
    /^\W*(document\b|(add|update|(re)?write|fix|improve) (the |an? )?(\w+ )?(docs?|documentation|readme|changelog|guide|tutorial|typos?)\b(?! (page|endpoint)))/i,
};
const PATH_IN_TEXT = /[\w.*+[\]-]*(\/[\w.*+[\]-]+)+|\b[\w-]{2,}\.[a-z]{2,7}\b/g;
/** A path says more than a word. */
const PATH_WEIGHT = 3;

/** The kind of a task, with no model. `api` if nothing tells. */
export function guessKind(task: string, files: string[]): string {
  const paths = [...files, ...(task.match(PATH_IN_TEXT) ?? []).map((path) => path.replace(/\.$/, ""))];
  const isAllDocs = paths.every((path) => DOCS.paths.test(path));
  if (isAllDocs && (files.length > 0 || DOCS.opening.test(task))) return "docs";

  const words = task.replace(PATH_IN_TEXT, " ");
  const scores = Object.entries(SIGNS).map(([kind, signs]) => {
    const inPaths = paths.filter((path) => signs.paths.test(path)).length;
    return { kind, score: (words.match(signs.words)?.length ?? 0) + PATH_WEIGHT * inPaths };
  });
  const best = scores.reduce((most, next) => (next.score > most.score ? next : most));
  return best.score === 0 && isAllDocs && (paths.length > 0 || DOCS.words.test(words)) ? "docs" : best.kind;
}
