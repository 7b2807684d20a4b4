type Named = { label: string; details?: string };

/**
 * Keeps what holds every word: first where the label starts with the query, then where it holds them all.
 * Fuzzy matching would find a command in most texts that were meant for the search.
 */
export function rank<Entry extends Named>(entries: Entry[], query: string): Entry[] {
  const wanted = query.toLowerCase();
  const holdsAll = (text: string) => wanted.split(/\s+/).every((word) => text.toLowerCase().includes(word));
  const place = ({ label }: Named) => (label.toLowerCase().startsWith(wanted) ? 0 : holdsAll(label) ? 1 : 2);
  return entries
    .filter(({ label, details = "" }) => holdsAll(`${label} ${details}`))
    .sort((one, other) => place(one) - place(other));
}
