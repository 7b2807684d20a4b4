import type { Runner } from "../support/programs.ts";
import { fieldsOf, Git, shortName } from "./git.ts";

/** The working tree that a folder is in. `commit` is null before its first one, and `branch` on a detached HEAD. */
export type Checkout = { top: string; branch: string | null; commit: string | null };

/** No git is started for a folder that has no repository above it. */
const SCRIPT = `for folder; do
  above=$folder top= branch= commit=
  until [ -e "$above/.git" ] || [ "$above" = "\${above%/*}" ]; do above=\${above%/*}; done
  if [ -e "$above/.git" ] && cd -- "$folder" && top=$(git rev-parse --show-toplevel); then
    branch=$(git symbolic-ref -q HEAD) commit=$(git rev-parse -q --verify HEAD)
  fi 2>/dev/null
  printf '%s\\0' "$top" "$branch" "$commit"
done`;

/** For each of those absolute paths, or null if it is in none. */
export async function checkoutsOf(machine: Runner, folders: string[]): Promise<(Checkout | null)[]> {
  const fields = fieldsOf(await new Git(machine, "/").script(SCRIPT, folders));
  return folders.map((_, index) => {
    const [top, branch, commit] = fields.slice(3 * index);
    return top ? { top, branch: branch ? shortName(branch) : null, commit: commit || null } : null;
  });
}

/** Throws with git's own cause, if that is any other than the lack of a repository. */
export async function checkoutOf(machine: Runner, folder: string): Promise<Checkout> {
  const [checkout] = await checkoutsOf(machine, [folder]);
  if (checkout) return checkout;
  await new Git(machine, folder).run("rev-parse", "--show-toplevel").catch((error) => {
    if (/in a work tree/.test(error.message))
      throw new Error(`The folder ${folder} is git's own, and not a working tree.`);
    if (!/not a git repository/.test(error.message)) throw error;
  });
  throw new Error(`The folder ${folder} is in no git repository.`);
}
