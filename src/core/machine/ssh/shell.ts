import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { codeOf } from "../../../protocol/reply.ts";
import { Announcer } from "../../support/announcer.ts";
import { newId } from "../../support/ids.ts";
import { type Answers, endFence, fencedScript, parseFenced, type Sections } from "./fences.ts";
import type { Master } from "./master.ts";
import { afterMarker, remoteCommand } from "./remote-command.ts";
import { spawnSsh } from "./route.ts";

const MAX_ANSWER_LENGTH = 256 * 1024 * 1024;

type Stream = { text: string[]; tail: string; length: number };
const emptyStream = (): Stream => ({ text: [], tail: "", length: 0 });

/** A `sh` on the other machine that stays open, so that a script costs one round trip and no login shell. */
export class RemoteShell {
  /** With what `uname -s` says there, or null if the channel closed before the shell ran. */
  readonly opened: Promise<string | null>;
  /** With the cause. */
  readonly closed: Promise<string>;
  isClosed = false;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #received = new Announcer();
  #stdout = emptyStream();
  #stderr = emptyStream();
  #close: (reason: string) => void = () => {};

  constructor(master: Master) {
    const marker = newId();
    const command = remoteCommand(marker, "uname -s || echo; exec sh -s");
    this.#child = spawnSsh(master.channelArgv("shell", command), { env: master.environment });
    this.closed = new Promise((resolve) => {
      this.#close = resolve;
    });
    const take = (stream: Stream, chunk: string) => {
      stream.text.push(chunk);
      stream.tail = (stream.tail + chunk).slice(-4096);
      stream.length += chunk.length;
      if (stream.length > MAX_ANSWER_LENGTH) this.close("Its answer was too long.");
      this.#received.announce();
    };
    this.#child.stdout.setEncoding("utf8").on(
      "data",
      afterMarker(marker, (chunk) => take(this.#stdout, chunk)),
    );
    this.#child.stderr.setEncoding("utf8").on("data", (chunk) => take(this.#stderr, chunk));
    const ended = () => this.close(`The channel closed before it answered. ${this.#lastWords()}`.trim());
    this.#child.on("error", (error) => this.close(`ssh could not run (${codeOf(error)}).`)).on("exit", ended);
    const stopListening = master.onClose((reason) => this.close(reason));
    void this.closed.then(stopListening);
    this.opened = this.#until(() => this.#stdout.tail.includes("\n")).then(
      () => this.#stdout.tail.trim(),
      () => null,
    );
  }

  /** One at a time. */
  async run<Name extends string>(sections: Sections<Name>): Promise<Answers<Name>> {
    const nonce = newId();
    const [stdout, stderr] = [emptyStream(), emptyStream()];
    [this.#stdout, this.#stderr] = [stdout, stderr];
    this.#child.stdin.write(fencedScript(nonce, sections));
    await this.#until(() => [stdout, stderr].every(({ tail }) => tail.includes(endFence(nonce))));
    [this.#stdout, this.#stderr] = [emptyStream(), emptyStream()];
    return parseFenced(nonce, Object.keys(sections) as Name[], stdout.text.join(""), stderr.text.join(""));
  }

  close(reason: string): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.#child.kill("SIGKILL");
    // The master holds these pipes too, and closes the channel only when we let go of them.
    for (const stream of this.#child.stdio) stream?.destroy();
    this.#close(reason);
    this.#received.announce();
  }

  #lastWords(): string {
    return this.#stderr.tail.split("\n").findLast((line) => line.trim() && !line.startsWith("#")) ?? "";
  }

  async #until(isDone: () => boolean): Promise<void> {
    while (!isDone()) {
      if (this.isClosed) throw new Error(await this.closed);
      await this.#received.next();
    }
  }
}
