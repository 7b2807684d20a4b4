import { writeSync } from "node:fs";
import { codeOf } from "../../protocol/reply.ts";
import { firstPiece } from "./input-pieces.ts";

/** About so much is written each millisecond. ssh then reads whole pieces, and no character is split between two packets. */
const PIECE_BYTES = 1024;
/** When a full pty has taken part of a piece, nothing else runs for up to this long, or the rest might come late. */
const FINISH_PIECE_MS = 100;

type Write = { rest: string; settle(arrived: boolean): void };

const sleepBriefly = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0.2);

function nextPiece(input: string): string {
  const piece = firstPiece(input, PIECE_BYTES);
  return Buffer.byteLength(piece) > PIECE_BYTES ? firstPiece(input, Math.floor(PIECE_BYTES / 3)) : piece;
}

/**
 * A closed descriptor's number goes to the next terminal that opens, and node-pty's own queue would go on
 * writing to it from other threads. This writes on the thread that closes it, right after a look.
 */
export class PtyWriter {
  readonly #descriptor: number;
  readonly #isOpen: () => boolean;
  readonly #queue: Write[] = [];
  /** Taken from the first write, and not yet written. */
  #piece = Buffer.alloc(0);

  constructor(descriptor: number, isOpen: () => boolean) {
    this.#descriptor = descriptor;
    this.#isOpen = isOpen;
  }

  write(data: string): Promise<boolean> {
    return new Promise((settle) => {
      if (this.#queue.push({ rest: data, settle }) === 1) this.#flush();
    });
  }

  #flush(): void {
    try {
      if (this.#isOpen()) this.#writeSome();
      else this.#fail();
      if (this.#queue.length > 0) setTimeout(() => this.#flush(), 1);
    } catch {
      this.#fail();
    }
  }

  #fail(): void {
    this.#piece = Buffer.alloc(0);
    for (const { settle } of this.#queue.splice(0)) settle(false);
  }

  #writeSome(): void {
    let room = PIECE_BYTES / 2;
    for (let next = this.#queue[0]; next && room > 0; next = this.#queue[0]) {
      if (this.#piece.length === 0) {
        const piece = nextPiece(next.rest);
        next.rest = next.rest.slice(piece.length);
        this.#piece = Buffer.from(piece);
      }
      room -= this.#piece.length;
      const hasBegun = this.#writePiece() > 0;
      const deadline = performance.now() + FINISH_PIECE_MS;
      while (hasBegun && this.#piece.length > 0 && performance.now() < deadline) {
        sleepBriefly();
        this.#writePiece();
      }
      if (this.#piece.length > 0) return;
      if (next.rest === "") this.#queue.shift()?.settle(true);
    }
  }

  #writePiece(): number {
    try {
      const written = writeSync(this.#descriptor, this.#piece);
      this.#piece = this.#piece.subarray(written);
      return written;
    } catch (error) {
      if (codeOf(error) === "EAGAIN") return 0;
      throw error;
    }
  }
}
