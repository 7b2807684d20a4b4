import { quote } from "../support/programs.ts";
import { fieldsOf, type Git, SLOW_GIT_MS } from "./git.ts";

/** `content` is the id that git gives those very bytes, or a link's target. */
export type Item = { path: string; content: string };

/** Each batch is its count, its paths, and then their contents. A failure of any makes `find` fail. */
const FILES = `printf '%s\\0' $# "$@"; ids=$(git hash-object --no-filters -- "$@") && printf '%s\\0' $ids`;
const LINKS = `printf '%s\\0' $# "$@"; for link; do
  id=$(printf %s "$(readlink "$link")" | git hash-object --no-filters --stdin) && printf '%s\\0' "$id" || exit
done`;
const SCRIPT = `find . -path ./.git -prune -o -type f -exec /bin/sh -c "$1" sh {} + -o -type l -exec /bin/sh -c "$2" sh {} +`;

/** It lies among git's own files for that worktree, and so goes with it. */
const PLACED = "placed=$(git rev-parse --git-dir)/moorage-placed";

function parse(output: string): Item[] {
  const fields = fieldsOf(output);
  const items: Item[] = [];
  for (let at = 0; at < fields.length; ) {
    const count = Number(fields[at]);
    if (!(count > 0) || at + 2 * count >= fields.length)
      throw new Error("The list of its files was cut short.");
    for (let index = at + 1; index <= at + count; index++)
      items.push({ path: fields[index]?.slice(2) ?? "", content: fields[index + count] ?? "" });
    at += 1 + 2 * count;
  }
  return items;
}

/** Every file and link in a worktree, whatever git is told to make of it. */
export const inventoryOf = async (git: Git): Promise<Item[]> =>
  parse(await git.script(SCRIPT, [FILES, LINKS], SLOW_GIT_MS));

/** A line for `sh`, in a new worktree that nobody has had yet: all that is in it now was put there by us. */
export const NOTE_PLACED = `set -- ${quote(FILES, LINKS)}; ${PLACED} && ${SCRIPT} >"$placed.new" && mv "$placed.new" "$placed"`;

/** For one in which somebody may have put files, so that none counts as ours. */
export const NOTE_NOTHING = `${PLACED} && : >>"$placed"`;

/** Somebody may have made a worktree of their own where one of ours was. */
export const hasNote = async (git: Git): Promise<boolean> =>
  (await git.script(`${PLACED} 2>/dev/null && [ -e "$placed" ] && echo yes || :`)) !== "";

/** It lists the files that were copied in, and a file beside it names the folder that they came from. */
export const COPIES = "moorage-copied";

const LAST_COPIES = `copies=$(git rev-parse --git-dir)/${COPIES}
[ ! -s "$copies" ] || xargs -0 /bin/sh -c 'from=$1; shift
  for file; do [ -e "$from/$file" ] || [ -L "$from/$file" ] || printf "%s\\0" "$file"; done' sh "$(cat "$copies.from")" <"$copies"`;

/** A copy whose original has gone is the last one, and no longer ours to delete. */
export async function placedIn(git: Git): Promise<Item[]> {
  const placed = parse(await git.script(`${PLACED} || exit; [ ! -e "$placed" ] || cat "$placed"`));
  const last = new Set(fieldsOf(await git.script(LAST_COPIES)));
  const lastFolders = [...last].filter((path) => path.endsWith("/"));
  return placed.filter(
    ({ path }) => !last.has(path) && !lastFolders.some((folder) => path.startsWith(folder)),
  );
}
