/** Words for sh, bash, zsh and fish alike, each of which arrives as it is. */
export function quote(...words: string[]): string {
  return words.map((word) => (/^[\w/.:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}
