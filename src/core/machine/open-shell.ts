import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { Announcer } from "../support/announcer.ts";
import { newId } from "../support/ids.ts";
import { type Answers, endFence, fencedScript, parseFenced, type Sections } from "./fences.ts";

const MAX_ANSWER_LENGTH = 256 * 1024 * 1024;

type Stream = { text: string[]; tail: string; length: number };
const emptyStream = (): Stream => ({ text: [], tail: "", length: 0 });

type Reading = (take: (chunk: string) => void) => (chunk: string) => void;

/** A `sh` that stays open, and runs one script after another. Whoever starts it closes it when it exits. */
export class OpenShell {
  /** With the cause. */
  readonly closed: Promise<string>;
  isClosed = false;
  /** Some of a script has left, or some of its answer has come. */
  readonly progressed = new Announcer();
  readonly #child: ChildProcessWithoutNullStreams;
  #stdout = emptyStream();
  #stderr = emptyStream();
  #close: (reason: string) => void = () => {};

  /** `reading` may leave out what is printed before the shell runs. */
  constructor(child: ChildProcessWithoutNullStreams, reading: Reading = (take) => take) {
    this.#child = child;
    this.closed = new Promise((resolve) => {
      this.#close = resolve;
    });
    const take = (stream: Stream, chunk: string) => {
      stream.text.push(chunk);
      stream.tail = (stream.tail + chunk).slice(-4096);
      stream.length += chunk.length;
      if (stream.length > MAX_ANSWER_LENGTH) this.close("Its answer was too long.");
      this.progressed.announce();
    };
    child.stdout.setEncoding("utf8").on(
      "data",
      reading((chunk) => take(this.#stdout, chunk)),
    );
    child.stderr.setEncoding("utf8").on("data", (chunk) => take(this.#stderr, chunk));
  }

  /** Before its first script. */
  async firstLine(): Promise<string> {
    await this.#until(() => this.#stdout.tail.includes("\n"));
    return this.#stdout.tail.trim();
  }

  get lastWords(): string {
    return this.#stderr.tail.split("\n").findLast((line) => line.trim() && !line.startsWith("#")) ?? "";
  }

  /** One at a time. */
  async run<Name extends string>(sections: Sections<Name>): Promise<Answers<Name>> {
    const nonce = newId();
    const [stdout, stderr] = [emptyStream(), emptyStream()];
    [this.#stdout, this.#stderr] = [stdout, stderr];
    this.send(fencedScript(nonce, sections));
    await this.#until(() => [stdout, stderr].every(({ tail }) => tail.includes(endFence(nonce))));
    [this.#stdout, this.#stderr] = [emptyStream(), emptyStream()];
    return parseFenced(nonce, Object.keys(sections) as Name[], stdout.text.join(""), stderr.text.join(""));
  }

  close(reason: string): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.#child.kill("SIGKILL");
    // An SSH master holds these pipes too, and closes the channel only when we let go of them.
    for (const stream of this.#child.stdio) stream?.destroy();
    this.#close(reason);
    this.progressed.announce();
  }

  protected send(script: string): void {
    this.#child.stdin.write(script);
  }

  async #until(isDone: () => boolean): Promise<void> {
    while (!isDone()) {
      if (this.isClosed) throw new Error(await this.closed);
      await this.progressed.next();
    }
  }
}
