import { closeSync, existsSync, openSync, readdirSync, readlinkSync, readSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { codeOf } from "../../../protocol/reply.ts";
import { parseStat, type Stat } from "./parse.ts";

/** The process has exited, or is another user's. Any other error, such as `EMFILE`, fails the whole read. */
const OUT_OF_REACH = new Set(["ENOENT", "ESRCH", "EACCES", "EPERM"]);

function unlessOutOfReach<Value>(read: () => Value): Value | null {
  try {
    return read();
  } catch (error) {
    if (OUT_OF_REACH.has(codeOf(error))) return null;
    throw error;
  }
}

/** Synchronous reads of `/proc`, which are many times faster than promises for files this small. */
export class ProcFiles {
  readonly root: string;
  #buffer = Buffer.allocUnsafe(256 * 1024);

  constructor(root: string) {
    this.root = root;
  }

  pids(): number[] {
    return readdirSync(this.root).map(Number).filter(Number.isInteger);
  }

  /** For a process's own files, which the kernel hands over in one read if there is room. */
  read(pid: number, file: string): string | null {
    return unlessOutOfReach(() => {
      const descriptor = openSync(`${this.root}/${pid}/${file}`, "r");
      try {
        for (;;) {
          const length = readSync(descriptor, this.#buffer, 0, this.#buffer.length, 0);
          if (length < this.#buffer.length) return this.#buffer.toString("utf8", 0, length);
          this.#buffer = Buffer.allocUnsafe(length * 4);
        }
      } finally {
        closeSync(descriptor);
      }
    });
  }

  /** The kernel takes milliseconds to walk these however few sockets there are, so they are read beside other work. */
  async tcpTables(): Promise<string> {
    const paths = ["tcp", "tcp6"].map((name) => `${this.root}/net/${name}`).filter(existsSync);
    return (await Promise.all(paths.map((path) => readFile(path, "utf8")))).join("");
  }

  stat(pid: number): Stat | null {
    const text = this.read(pid, "stat");
    return text ? parseStat(text) : null;
  }

  link(pid: number, file: string): string | null {
    return unlessOutOfReach(() => readlinkSync(`${this.root}/${pid}/${file}`));
  }

  /** What each of its descriptors leads to. */
  openFiles(pid: number): string[] | null {
    const descriptors = unlessOutOfReach(() => readdirSync(`${this.root}/${pid}/fd`));
    return descriptors?.flatMap((descriptor) => this.link(pid, `fd/${descriptor}`) ?? []) ?? null;
  }
}
