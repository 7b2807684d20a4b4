const ESC = "\x1b";
/** Longer than a key's sequence, or a paste's bracket. */
const SEQUENCE_LENGTH = 32;

/**
 * The start of some input, of about that length. tmux waits only 10 ms for the rest of a character or of an
 * escape sequence, and then drops or mistakes it, so a piece never ends inside one.
 */
export function firstPiece(input: string, length: number): string {
  if (input.length <= length) return input;
  const end = Math.max(length, 2 * SEQUENCE_LENGTH);
  const piece = input.slice(0, (input.codePointAt(end - 1) ?? 0) > 0xffff ? end - 1 : end);
  const lastEscape = piece.lastIndexOf(ESC);
  return lastEscape >= piece.length - SEQUENCE_LENGTH && piece !== input ? piece.slice(0, lastEscape) : piece;
}
