import { formatBytes } from "./format.ts";

/** Past any of these, a request is refused before anything is attempted. docs/limits.md states them. */
export const LIMITS = {
  messageBytes: 4 * 1024 * 1024,
  /** One key press or paste, in UTF-16 units. Even fully escaped, it fits in a message. */
  inputLength: 512 * 1024,
  /** All that waits for one terminal to take it. */
  heldInputLength: 4 * 1024 * 1024,
  /** The prompts that wait, for all nodes together. */
  waitingPrompts: 10_000,
  waitingPromptsLength: 32 * 1024 * 1024,
  /** A file that is sent or downloaded. */
  fileBytes: 1024 * 1024 * 1024,
  /** As base64, it fits in a message. */
  filePieceBytes: 2 * 1024 * 1024,
  titleLength: 200,
  folderLength: 1024,
  /** A command travels to its shell in variables, each of which the system limits. */
  commandBytes: 8000,
  nodes: 2000,
  /** In one request. Even so many identities fit in a message. */
  processes: 40_000,
  matches: 1000,
  conversationsOnAPage: 100,
  terminalCells: 1000,
  relays: 50,
  /** From the Moorage at the other end of a relay. The sweep of the most processes fits. */
  relayedMessageLength: 32 * 1024 * 1024,
  /** Of one pane, for a relay tab to scroll through. Even fully escaped, it fits in a message. */
  relayedHistoryLength: 5_000_000,
  /** The rows of one topic. */
  rows: 5000,
  /** For one key. */
  viewerConnections: 20,
  /** For one connection. */
  viewerTerminals: 100,
  viewerCalls: 200,
} as const;

export function assertFileFits(size: number): void {
  if (size <= LIMITS.fileBytes) return;
  throw new Error(`It is ${formatBytes(size)}, and the limit is ${formatBytes(LIMITS.fileBytes)}.`);
}

export const TOO_LARGE = `A message was larger than ${formatBytes(LIMITS.messageBytes)}.`;
