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

/** For a new worktree that nobody has had yet: all that is in it now was put there by us. */
export async function notePlaced(git: Git): Promise<void> {
  const script = `${PLACED} && ${SCRIPT} >"$placed.new" && mv "$placed.new" "$placed"`;
  await git.script(script, [FILES, LINKS], SLOW_GIT_MS);
}

export const placedIn = async (git: Git): Promise<Item[]> =>
  parse(await git.script(`${PLACED} || exit; [ ! -e "$placed" ] || cat "$placed"`));
