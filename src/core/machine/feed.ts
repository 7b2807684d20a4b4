import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Writable } from "node:stream";
import { text } from "node:stream/consumers";
import type { RunResult } from "../support/programs.ts";

/** A program's standard input, of any length. */
export type Feed = {
  bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  /** With how many have left so far. */
  onSent?(count: number): void;
  /** Ends the input early. */
  signal?: AbortSignal;
};

/** False once the stream takes no more. */
export const writeTo = (stream: Writable, bytes: Uint8Array): Promise<boolean> =>
  new Promise((resolve) => stream.write(bytes, (error) => resolve(!error)));

/** Writes until the bytes are out, or `write` says that no more are taken. */
export async function pour(
  { bytes, onSent, signal }: Feed,
  write: (piece: Uint8Array) => Promise<boolean>,
  pieceBytes = () => Number.POSITIVE_INFINITY,
): Promise<void> {
  let sent = 0;
  for await (const chunk of bytes) {
    for (let rest = chunk; rest.length > 0; ) {
      const piece = rest.subarray(0, pieceBytes());
      rest = rest.subarray(piece.length);
      if (signal?.aborted || !(await write(piece))) return;
      sent += piece.length;
      onSent?.(sent);
    }
  }
}

/** A program that stops reading ends the wait, even while `pouring` still waits for bytes. */
export async function resultOfFed(
  child: ChildProcessWithoutNullStreams,
  pouring: Promise<void>,
): Promise<RunResult> {
  const poured = pouring.finally(() => child.stdin.end());
  const ended = Promise.all([
    new Promise<number | null>((resolve, reject) => child.on("exit", resolve).on("error", reject)),
    text(child.stdout),
    text(child.stderr),
  ]);
  const [status, stdout, stderr] = await Promise.race([ended, poured.then(() => ended)]);
  return { status: status ?? 255, stdout, stderr };
}
