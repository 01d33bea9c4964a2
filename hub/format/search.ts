/** Whether each word of the search is somewhere in the texts. */
export function hasWords(search: string, texts: string[]): boolean {
  const all = texts.join("\n").toLowerCase();
  return search.split(/\s+/).every((word) => all.includes(word.toLowerCase()));
}
