import { setTimeout as delay } from "node:timers/promises";
import { promptOf } from "../../../protocol/message-text.ts";
import type { SessionRef } from "../../../protocol/names.ts";
import { optionNamed } from "../../agents/menu.ts";
import { lettersOf, parseScreen, textOf } from "../../agents/screen.ts";
import { type Glance, Keyboard } from "../../machine/tmux/keyboard.ts";
import type { Activity } from "../../sessions/activity.ts";
import { inSessionQueue, type MachineHandle } from "../../sessions/handle.ts";
import type { Located } from "../../sessions/inquiry.ts";
import { menuOn, readQuestion } from "../../sessions/question.ts";
import type { Reader } from "../../sessions/reader.ts";
import type { Layout } from "../../store/layout.ts";
import { pollUntil } from "../../support/clock.ts";
import { findSession } from "../../tmux/session.ts";
import type { Owners } from "../owners.ts";
import { choose } from "./answer.ts";
import { SETTLE_MS } from "./entering.ts";

type Parts = { layout: Layout; owners: Owners; reader: Reader; activity: Activity };

const PATIENCE_MS = 3000;
const SAMPLE = 30;

function timesShown({ captured }: Glance, text: string): number {
  return lettersOf(textOf(parseScreen(captured))).split(lettersOf(text).slice(-SAMPLE) || "\0").length;
}

/** Returns false if its dialog has no options. */
async function pickNamed(handle: MachineHandle, asker: Located, text: string): Promise<boolean> {
  const question = await readQuestion(handle, asker);
  if (!question.menu) return false;
  const answer = text.trim().toLowerCase();
  const { allow, deny } = question.permission ?? {};
  const option = (answer === "yes" && allow) || (answer === "no" && deny) || optionNamed(question.menu, text);
  if (!option)
    throw new Error(
      `Nothing was sent: the text does not name exactly one of the options that are on offer.\n\n${question.text}`,
    );
  await choose(handle, asker, question, option);
  return true;
}

/**
 * Pastes a text into a session's active pane now, and presses Enter. A dialog ignores a paste and takes Enter for its
 * selected option, so there the text has to name one, or be seen to have gone into a field.
 */
export async function forceText(
  { layout, owners, reader, activity }: Parts,
  handle: MachineHandle,
  ref: SessionRef,
  given: string,
  assertMayAnswer: () => void,
): Promise<void> {
  const text = promptOf(given);
  await inSessionQueue(handle, ref, async () => {
    const session = findSession((await reader.read(handle, "quick")).listings, ref);
    await owners.requireWritable(handle, ref);
    const pane = session?.panes.find(({ active }) => active);
    if (session?.hasUnreadablePane)
      throw new Error(
        `Nothing was sent: what tmux says of a pane of ${layout.mention(ref)} could not be understood.`,
      );
    if (!session || !pane) throw new Error(`${layout.mention(ref)} has just ended.`);
    const keyboard = new Keyboard(handle.tmux, { session, pane });
    async function look() {
      const glance = await keyboard.glance();
      const agent = (await handle.tracker.lookAt(ref.run)).find((each) => each.pane.id === pane?.id);
      const { turn, screen } = agent?.running ?? {};
      // One that does not tell its turn may still show a list of options.
      const isAsking =
        turn === "needs-you" ||
        (agent && turn !== "working" && !screen?.sight && menuOn(agent.running, glance));
      return { glance, asker: (isAsking && agent) || null };
    }

    let before = await look();
    const wasPicked = async () => {
      if (before.asker) assertMayAnswer();
      return before.asker !== null && pickNamed(handle, before.asker, text);
    };
    if (await wasPicked()) return;
    activity.seeTyped(ref.run, text);
    const wasPasted = await pollUntil(async () => {
      const now = await look();
      if (now.asker && !before.asker)
        throw new Error("Nothing was sent: its agent has just begun to ask something.");
      before = now;
      return keyboard.paste(now.glance, text);
    }, PATIENCE_MS);
    if (!wasPasted) throw new Error("Nothing was sent: somebody else is typing there.");
    await delay(SETTLE_MS);
    activity.seeTyped(ref.run, "\r");
    const wasEntered = await pollUntil(async () => {
      const { glance, asker } = await look();
      const isInField = before.asker && timesShown(glance, text) > timesShown(before.glance, text);
      return (
        (!asker || (isInField && !menuOn(asker.running, glance)) === true) && keyboard.press(glance, "Enter")
      );
    }, PATIENCE_MS);
    if (!wasEntered)
      throw new Error(
        "The text was pasted, but Enter was not pressed: a dialog that does not show the text might have taken it for its answer.",
      );
  });
}
