import { setTimeout as delay } from "node:timers/promises";
import type { OutsideSurvey, Surveyed } from "../../sessions/outside/survey.ts";
import type { Resumption } from "../../store/resumption.ts";

const DAEMON_HOLDS_MS = 120_000;
const DAEMON_LOOK_MS = 2000;

const conversationsOf = ({ agent, held }: Surveyed): string[] => agent?.among ?? held;

/** Those that are open outside Moorage, or may be. */
export const openOutside = async (outside: OutsideSurvey): Promise<string[]> =>
  (await outside.read("conversations")).flatMap(conversationsOf);

/**
 * Throws if an outsider may have that conversation open. `sleptAt` is when its node gave it up, or 0. A daemon lets go
 * of a conversation a while after its terminal has, so a wake right after an import waits for that.
 */
export async function assertNotOpenOutside(
  outside: OutsideSurvey,
  { agent, folder, conversation }: Resumption & { conversation: string },
  sleptAt: number,
): Promise<void> {
  const mayContinue = (each: Surveyed) =>
    each.agent?.continuesUnknown &&
    each.tree.agent.name === agent &&
    each.folder === folder &&
    each.tree.row.startedAt > sleptAt;
  const deadline = performance.now() + sleptAt + DAEMON_HOLDS_MS - Date.now();
  for (; ; await delay(DAEMON_LOOK_MS)) {
    const all = await outside.read("conversations");
    const holders = all.filter((each) => conversationsOf(each).includes(conversation) || mayContinue(each));
    const holder = holders.find((each) => each.agent) ?? holders[0];
    if (!holder) return;
    const who = `${holder.tree.agent.label} (pid ${holder.tree.row.pid})`;
    const is = holder.agent?.running.conversation ? "is" : "may be";
    if (holder.agent)
      throw new Error(`That conversation ${is} open in another ${who}. Go on there, or end it first.`);
    if (performance.now() > deadline)
      throw new Error(
        `That conversation is open in the shared daemon of ${who}, which lets go of it a minute after its last terminal has.`,
      );
  }
}
