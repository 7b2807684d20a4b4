import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Writable } from "node:stream";
import { quote } from "../support/programs.ts";

/** A program's standard input, of any length. */
export type Feed = {
  bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  /** With how many have left so far. */
  onSent?(count: number): void;
  /** Ends the input early. */
  signal?: AbortSignal;
};

/** `output` is of both its streams. */
export type FedResult = { status: number; output: string };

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

/** Its result is fenced, since a job that the login has left behind may print too, and keep the streams open. */
export const fedScript = (argv: string[], fence: string): string =>
  `output=$(${quote(...argv)} 2>&1); printf '<${fence} %s %s ${fence}>' $? "$output"`;

/** Of a `fedScript`, even while `pouring` still waits for bytes. Null if it closed without one. */
export function resultOfFed(
  child: ChildProcessWithoutNullStreams,
  fence: string,
  pouring: Promise<void>,
): Promise<FedResult | null> {
  const pattern = new RegExp(`<${fence} (\\d+) (.*) ${fence}>`, "s");
  return new Promise((resolve, reject) => {
    let printed = "";
    child.stdout.setEncoding("utf8").on("data", (text) => {
      printed += text;
      const [, status, output = ""] = pattern.exec(printed) ?? [];
      if (status) resolve({ status: Number(status), output });
    });
    child.stderr.resume();
    child.on("close", () => resolve(null)).on("error", reject);
    pouring.finally(() => child.stdin.end()).catch(reject);
  });
}
