import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { PassThrough, Readable } from "node:stream";
import { z } from "zod";
import { assertFileFits } from "../../protocol/limits.ts";
import type { InputOf } from "../../protocol/operations.ts";
import { writeTo } from "../machine/feed.ts";
import type { Machine } from "../machine/machine.ts";
import { dropFiles, putFile } from "../machine/node-files.ts";
import type { Kept, Layout } from "../store/layout.ts";
import type { Clock } from "../support/clock.ts";
import type { Undo } from "./undo.ts";

type Parts = { layout: Layout; undo: Undo; clock: Clock };

/** A new task gets its files before it is a node. They are kept this long for it to become one. */
const UNBORN_KEPT_MS = 7 * 24 * 60 * 60 * 1000;
const READ_BYTES = 1024 * 1024;

/** `awaitedUntil` is null once the node has been seen. */
const Recipients = z.array(
  z.object({ machine: z.string(), nodeId: z.string(), awaitedUntil: z.number().nullable() }),
);

/** Opened only when it is read, so that its failure has a listener. */
async function contentOf(path: string): Promise<Readable> {
  if (!(await stat(path)).isFile()) throw new Error("Only a file can be sent, and not a folder.");
  return Readable.from(
    (async function* () {
      yield* createReadStream(path, { highWaterMark: READ_BYTES });
    })(),
    { highWaterMark: 1 },
  );
}

/** The files that were sent to nodes' machines. */
export class Uploads {
  readonly #parts: Parts;
  readonly #recipients: Kept<z.infer<typeof Recipients>>;
  /** Those whose bytes come from a client. */
  readonly #arriving = new Map<string, PassThrough>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#recipients = parts.layout.kept("file-recipients", Recipients, []);
  }

  /** Returns its path there. It takes pieces from the moment that it is called. */
  async send(
    machine: Machine,
    file: InputOf<"file.send">,
    { signal, onSent }: { signal: AbortSignal; onSent(count: number): void },
  ): Promise<string> {
    assertFileFits(file.size);
    if (this.#arriving.has(file.id)) throw new Error("That file is already being sent.");
    this.#note(machine, file.nodeId);
    const bytes = file.from ? await contentOf(file.from) : this.#expect(file);
    signal.addEventListener("abort", () => bytes.destroy());
    try {
      return await putFile(machine, file, { bytes, signal, onSent });
    } catch (error) {
      throw signal.aborted ? new Error("It was cancelled.") : error;
    } finally {
      this.#arriving.delete(file.id);
      bytes.destroy();
    }
  }

  /** An empty piece is the end. */
  async take(id: string, piece: Buffer): Promise<void> {
    const stream = this.#arriving.get(id);
    if (!stream?.writable) throw new Error("That file is not being sent.");
    if (piece.length === 0) stream.end();
    else if (!(await writeTo(stream, piece))) throw new Error("That file is no longer being sent.");
  }

  /** Files go with their node, once that can no longer be brought back. */
  async dropUnused(machine: Machine): Promise<void> {
    const { layout, undo, clock } = this.#parts;
    const exists = (nodeId: string) => Boolean(layout.findNode(nodeId)) || undo.holds(nodeId);
    const seen = this.#recipients
      .get()
      .map((each) => (exists(each.nodeId) ? { ...each, awaitedUntil: null } : each));
    this.#recipients.set(seen);
    const unused = seen
      .filter((each) => each.machine === machine.id && (each.awaitedUntil ?? 0) < clock.now())
      .flatMap(({ nodeId }) => (exists(nodeId) ? [] : nodeId));
    if (unused.length === 0) return;
    await dropFiles(machine, unused);
    this.#recipients.set(
      this.#recipients.get().filter((each) => each.machine !== machine.id || !unused.includes(each.nodeId)),
    );
  }

  #note({ id: machine }: Machine, nodeId: string): void {
    const { layout, clock } = this.#parts;
    const others = this.#recipients
      .get()
      .filter((each) => each.machine !== machine || each.nodeId !== nodeId);
    const awaitedUntil = layout.findNode(nodeId) ? null : clock.now() + UNBORN_KEPT_MS;
    this.#recipients.set([...others, { machine, nodeId, awaitedUntil }]);
  }

  #expect({ id }: { id: string }): PassThrough {
    const stream = new PassThrough();
    this.#arriving.set(id, stream);
    return stream;
  }
}
