import { setTimeout as delay } from "node:timers/promises";
import { ConversationId } from "../../protocol/agents.ts";
import { parseScreen, textOf } from "../agents/screen.ts";
import { readScreens } from "../machine/tmux/screens.ts";
import type { MachineHandle } from "../sessions/handle.ts";
import type { Located } from "../sessions/inquiry.ts";
import { pollUntil } from "../support/clock.ts";

export const PATIENCE_MS = 10_000;
/** Agents take an Enter that comes right after a text for a part of a paste. */
const SETTLE_MS = 300;
/** Enough for an answer to fit, where there is no scrollback to find it in. */
const ROOM = { cols: 80, rows: 60 };

/**
 * Asks an agent at an empty prompt which conversation it has open. Enter is pressed only while its screen shows our own
 * command and no dialog. Null if it gave no answer.
 */
export async function askConversation(
  { machine, tmux }: MachineHandle,
  { session, pane, running }: Located,
): Promise<string | null> {
  const { question, readScreen } = running.agent.integration ?? {};
  if (!question || !readScreen) return null;
  const press = (...keys: string[]) => tmux.within(session, [["send-keys", "-t", pane.id, ...keys]]);
  async function look() {
    const screen = parseScreen((await readScreens(machine, session.socket, [pane.id]))[0] ?? "");
    const shows = readScreen?.(screen)?.shows;
    const hasCommand = screen
      .slice(-20)
      .some(({ text }) => text.replace(/^[ │>*]*|[ │]*$/g, "") === question?.command);
    return {
      text: textOf(screen),
      isEmpty: shows === "an empty prompt",
      isTyped: shows === "a draft" && hasCommand,
    };
  }

  const { size } = session;
  await tmux.leaveCopyMode(session, "always", pane.id);
  const first = await look();
  if (!first.isEmpty && !first.isTyped) return null;
  if (first.isEmpty) await press("-l", question.command);
  const isTyped = async () => (await look()).isTyped;
  if (!((await pollUntil(isTyped, PATIENCE_MS)) && (await delay(SETTLE_MS).then(isTyped)))) {
    await press(...Array.from(question.command, () => "BSpace"));
    return null;
  }
  await press("Enter");

  let answer: string | undefined;
  let before = "";
  let hasGrown = false;
  await pollUntil(async () => {
    await delay(100);
    const { text, isEmpty } = await look();
    const isStill = isEmpty && text === before;
    before = text;
    if (!isStill) return false;
    const shown = await tmux.history(session, { lines: ROOM.rows, colours: false, paneId: pane.id });
    answer = [...shown.matchAll(question.answer)].at(-1)?.[1]?.replace(/[^\w-]/g, "");
    if (!answer && !hasGrown)
      await tmux.resize(session, { cols: Math.max(size.cols, ROOM.cols), rows: size.rows + ROOM.rows });
    hasGrown ||= !answer;
    return answer !== undefined;
  }, PATIENCE_MS).finally(() => hasGrown && tmux.resize(session, size));
  return ConversationId.safeParse(answer).data ?? null;
}
