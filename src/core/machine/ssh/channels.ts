import type { SshLink } from "./link.ts";
import type { ChannelKind, Master } from "./master.ts";

const VERDICT_MS = 2000;

/** A channel that has reached the other machine, or the cause if it closed before. */
type Opening<Channel> = { channel: Channel } | { cause: string };

/**
 * Opens a channel, and gives it back to its master's budget when `release` is called. An sshd that allows
 * fewer channels than the default shows that only by refusing one.
 */
export async function openChannelOn<Channel>(
  link: SshLink,
  kind: ChannelKind,
  open: (master: Master, release: () => void) => Promise<Opening<Channel>>,
): Promise<Channel> {
  for (;;) {
    const channel = { kind };
    const master = await link.takeChannel(channel);
    const others = master.channels.size - 1;
    const opening = await open(master, () => master.channels.delete(channel));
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
export const wentWithMaster = async (master: Master): Promise<boolean> => !(await master.answers(VERDICT_MS));
