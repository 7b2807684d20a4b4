import { readSync } from "node:fs";
import { Decompress } from "fzstd";

/** A longer line is left out. It would be an image or a tool's output, and would take many times its size to parse. */
export const LONGEST_LINE_BYTES = 8 * 1024 * 1024;

const CHUNK_BYTES = 256 * 1024;
/** Small, since all that it unpacks to is handled before anything else is. */
const PACKED_CHUNK_BYTES = 16 * 1024;
const LINE_BREAK = 10;

/** All reads share it, so nobody may keep a part of it. */
const chunk = Buffer.allocUnsafe(CHUNK_BYTES);

/** Each value takes many times its size once it is parsed. */
const MOST_VALUES = 100_000;
const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = Buffer.from('"\\,[{');

export function hasTooManyValues(json: Buffer): boolean {
  if (json.length < 2 * MOST_VALUES) return false;
  let [values, isInString] = [0, false];
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === BACKSLASH) at++;
    else if (byte === QUOTE) isInString = !isInString;
    else if (!isInString && (byte === COMMA || byte === BRACKET || byte === BRACE)) values++;
  }
  return values > MOST_VALUES;
}

/** Cuts bytes into lines as they come. */
export class Lines {
  readonly #take: (line: Buffer) => void;
  #begun: Buffer[] = [];
  #begunBytes = 0;

  constructor(take: (line: Buffer) => void) {
    this.#take = take;
  }

  /** How many bytes have come since the last line break. */
  get unfinishedBytes(): number {
    return this.#begunBytes;
  }

  /** Those bytes, unless they are too many. */
  unfinished(): Buffer {
    return Buffer.concat(this.#begun);
  }

  add(bytes: Buffer): void {
    let from = 0;
    for (let end = bytes.indexOf(LINE_BREAK); end >= 0; end = bytes.indexOf(LINE_BREAK, from)) {
      const last = bytes.subarray(from, end);
      if (this.#begunBytes === 0) this.#take(last);
      else if (this.#begunBytes + last.length <= LONGEST_LINE_BYTES)
        this.#take(Buffer.concat([...this.#begun, last]));
      [this.#begun, this.#begunBytes, from] = [[], 0, end + 1];
    }
    this.#begunBytes += bytes.length - from;
    if (this.#begunBytes > LONGEST_LINE_BYTES) this.#begun = [];
    else if (from < bytes.length) this.#begun.push(Buffer.from(bytes.subarray(from)));
  }
}

/** Hands a file's bytes on piece by piece, and yields how far it has come after each. */
export function* pour(
  descriptor: number,
  from: number,
  to: number,
  into: (bytes: Buffer) => void,
  most = CHUNK_BYTES,
) {
  for (let at = from; at < to; ) {
    const length = readSync(descriptor, chunk, 0, Math.min(most, to - at), at);
    if (length === 0) return;
    into(chunk.subarray(0, length));
    at += length;
    yield at;
  }
}

/** The same for a whole file that zstd has packed. */
export function* pourUnpacked(descriptor: number, size: number, into: (bytes: Buffer) => void) {
  const unpacker = new Decompress((bytes) => into(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)));
  yield* pour(descriptor, 0, size, (bytes) => unpacker.push(new Uint8Array(bytes)), PACKED_CHUNK_BYTES);
  unpacker.push(new Uint8Array(), true);
}
