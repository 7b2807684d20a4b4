import { type Runner, tryScript } from "../support/programs.ts";

export const SLOW_GIT_MS = 10 * 60_000;

/**
 * Whoever started us may be a hook of another repository. Looking takes no lock that an agent's own git could run into.
 */
const PREAMBLE = `unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY GIT_PREFIX GIT_DIFF_OPTS CDPATH
export GIT_OPTIONAL_LOCKS=0 GIT_TERMINAL_PROMPT=0 LC_ALL=C
command -v git >/dev/null || { echo 'git is not installed there, or is not on the PATH.' >&2; exit 127; }
cd -- "$1" 2>/dev/null || { printf 'The folder %s does not exist, or cannot be entered.' "$1" >&2; exit 126; }; shift`;

/** A folder in which the user's own git is run. */
export class Git {
  readonly machine: Runner;
  readonly folder: string;

  constructor(machine: Runner, folder: string) {
    this.machine = machine;
    this.folder = folder;
  }

  /** The output of a POSIX script that has to succeed. It fails in git's own words. */
  async script(script: string, args: string[] = [], timeoutMs = 60_000): Promise<string> {
    const words = [this.folder, ...args];
    const { status, stdout, stderr } = await tryScript(
      this.machine,
      `${PREAMBLE}\n${script}`,
      words,
      timeoutMs,
    );
    if (status === 0) return stdout;
    const lines = stderr.trim().split("\n").slice(-5);
    throw new Error(
      lines.join(" ").replace(/^(fatal|error): /, "git says: ") || `git exited with status ${status}.`,
    );
  }

  async run(...args: string[]): Promise<string> {
    return (await this.script('git "$@"', args)).replace(/\n$/, "");
  }

  /** For a question to which git says no by failing. */
  async ask(...args: string[]): Promise<string | null> {
    return (await this.script('git "$@" 2>/dev/null || :', args)).replace(/\n$/, "") || null;
  }

  commitOf(revision: string): Promise<string | null> {
    return revision.startsWith("-")
      ? Promise.resolve(null)
      : this.ask("rev-parse", "-q", "--verify", `${revision}^{commit}`);
  }
}

/** Of output in which a NUL ends each field. */
export const fieldsOf = (output: string): string[] => output.split("\0").slice(0, -1);

export const shortName = (ref: string): string =>
  /^[0-9a-f]{40,}$/.test(ref) ? ref.slice(0, 10) : ref.replace(/^refs\/(heads|remotes|tags)\//, "");
