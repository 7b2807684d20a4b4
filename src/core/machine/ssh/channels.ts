import { formatDuration } from "../../../protocol/format.ts";
import type { Link } from "../link.ts";
import type { ChannelKind, Master } from "./master.ts";

const VERDICT_MS = 2000;
/** A login shell may take this long to start. */
export const OPEN_TIMEOUT_MS = 30_000;

/** A channel that has reached the other machine, or the cause if it closed before. */
export type Opening<Channel> = { channel: Channel } | { cause: string };

/** `release` gives the channel back to its master's budget. `overdue` asks for it to be closed. */
export type Slot = { master: Master; release(): void; overdue: AbortSignal };

export type ChannelSource = Link & {
  destination: string;
  takeChannel(channel: { kind: ChannelKind }): Promise<Master>;
};

/** An sshd that allows fewer channels than the default shows that only by refusing one. */
export async function openChannelOn<Channel>(
  link: ChannelSource,
  kind: ChannelKind,
  open: (slot: Slot) => Promise<Opening<Channel>>,
): Promise<Channel> {
  for (;;) {
    const channel = { kind };
    const master = await link.takeChannel(channel);
    const others = master.channels.size - 1;
    const release = () => master.channels.delete(channel);
    const deadline = new AbortController();
    const timer = master.heartbeat.deadline(OPEN_TIMEOUT_MS, () => deadline.abort());
    const opening = await open({ master, release, overdue: deadline.signal })
      .catch((error) => {
        release();
        throw error;
      })
      .finally(timer.cancel);

    if (deadline.signal.aborted) {
      throw new Error(
        `${link.destination} did not open a ${kind} within ${formatDuration(OPEN_TIMEOUT_MS)}. Its login shell may be waiting for input.`,
      );
    }
    if ("channel" in opening) return opening.channel;
    if (await wentWithMaster(master)) {
      if (link.state !== "blip") throw new Error(link.reason ?? opening.cause);
    } else if (others === 0) {
      throw new Error(
        `${opening.cause} Its sshd must allow two sessions on a connection, and its login shell must run sh.`,
      );
    } else master.capacity = Math.min(master.capacity, others);
  }
}

/** Waits until the link knows whether a channel went with its master. True if it did. */
export const wentWithMaster = async (master: Master): Promise<boolean> =>
  !(await master.heartbeat.answers(VERDICT_MS));
