import { setTimeout as delay } from "node:timers/promises";
import type { SessionRef } from "../../../protocol/names.ts";
import type { InputOf } from "../../../protocol/operations.ts";
import type { Option } from "../../agents/menu.ts";
import { Keyboard } from "../../machine/tmux/keyboard.ts";
import { inSessionQueue, type MachineHandle } from "../../sessions/handle.ts";
import type { Located } from "../../sessions/inquiry.ts";
import { type Question, readQuestion } from "../../sessions/question.ts";
import { speakerOf } from "../../sessions/transcripts.ts";
import type { Cause } from "../../store/ledger.ts";
import type { Store } from "../../store/store.ts";
import { pollUntil } from "../../support/clock.ts";
import { SETTLE_MS } from "./entering.ts";

type Parts = Pick<Store, "layout" | "marks" | "log" | "isWritable">;

const PATIENCE_MS = 15_000;
const MOVE_MS = 5000;
const MOST_KEYS = 24;

const CHANGED = "Its question changed just now, so nothing was answered. Read it again.";

/** Of a session's agents, the one that asks. It is read afresh. */
async function askerIn({ tracker }: MachineHandle, { run }: SessionRef): Promise<Located | null> {
  return (await tracker.lookAt(run)).find(({ running }) => running.turn === "needs-you") ?? null;
}

/**
 * What a session asks, as it is told to a reader. An answer that names no question is for the one that a command read
 * last. A window always names it and a viewer never answers, so what they read must not pass for read by a script.
 */
export async function tellQuestion(
  { layout, marks, isWritable }: Parts,
  handle: MachineHandle,
  session: SessionRef,
  mayAnswerUnnamed = true,
) {
  const asker = await askerIn(handle, session);
  const question = asker && (await readQuestion(handle, asker));
  const node = layout.nodeOf(session);
  if (question && node && isWritable && mayAnswerUnnamed)
    marks.set(node.id, { question: { id: question.id, isAnswered: false } });
  const { text = null, id = null, permission = null, menu = null } = question ?? {};
  const options = (permission ? null : menu)?.options.map(({ label }) => label) ?? [];
  return { question: text, questionId: id, asksPermission: permission !== null, options };
}

/** That same question, looked at again. Null once it has gone. */
async function stillAsked(handle: MachineHandle, asker: Located, { id }: Question): Promise<Question | null> {
  const inFront = await handle.tracker.lookAt(asker.session.run);
  if (asker.running.turn !== "needs-you" || !inFront.some(({ running }) => running === asker.running))
    return null;
  const question = await readQuestion(handle, asker);
  return question.id === id ? question : null;
}

/** Enter is pressed only while that option is seen to be selected. A denial is Esc, which can approve nothing. */
function keyFor({ menu, permission }: Question, wanted: Option): string {
  if (wanted.label === permission?.deny.label) return "Escape";
  const options = menu?.options ?? [];
  const distance =
    options.findIndex(({ label }) => label === wanted.label) -
    options.findIndex(({ isSelected }) => isSelected);
  if (!menu || !options.some(({ label }) => label === wanted.label)) throw new Error(CHANGED);
  return distance === 0 ? "Enter" : distance < 0 ? menu.keys.back : menu.keys.on;
}

/** Picks an option, and returns once that question has gone. */
export async function choose(
  handle: MachineHandle,
  asker: Located,
  asked: Question,
  wanted: Option,
): Promise<void> {
  const keyboard = new Keyboard(handle.tmux, asker);
  const selectedIn = (question: Question | null) =>
    question?.menu?.options.findIndex(({ isSelected }) => isSelected);
  let question: Question | null = asked;
  for (let presses = 0; presses < MOST_KEYS; presses++) {
    const [key, selected] = [keyFor(question, wanted), selectedIn(question)];
    const wasPressed = await keyboard.press(question.glance, key);
    const isLast = wasPressed && (key === "Enter" || key === "Escape");
    // A key that is only slow must not be followed by another, which could reach the next question.
    const hasActed = await pollUntil(
      async () => {
        question = await stillAsked(handle, asker, asked);
        return !question || !wasPressed || (!isLast && selectedIn(question) !== selected);
      },
      isLast ? PATIENCE_MS : MOVE_MS,
    );
    if (!question && isLast) return;
    if (!question) throw new Error(CHANGED);
    if (!hasActed) break;
  }
  throw new Error(
    `${asker.running.agent.label} has not acted on the key, and still asks. Look at its terminal.`,
  );
}

/** Its transcript has the last word. A command that was allowed has no result there until it ends, but its turn goes on. */
async function confirm(handle: MachineHandle, asker: Located, { call }: Question, answer: "allow" | "deny") {
  const { running, session } = asker;
  let wasDenied: boolean | undefined;
  const isKnown = await pollUntil(async () => {
    const isThere = (await handle.tracker.lookAt(session.run)).some((each) => each.running === running);
    const entries = call ? (await handle.transcripts.readWithSubagents(speakerOf(asker))).flat() : [];
    const result = entries.findLast((entry) => entry.kind === "result" && entry.id === call?.id);
    wasDenied = result?.kind === "result" ? result.isDenied : undefined;
    const goesOn = running.turn === "working" || running.turn === "needs-you";
    return wasDenied !== undefined || (isThere && (!call || (answer === "allow" && goesOn)));
  }, PATIENCE_MS);
  if (!isKnown)
    throw new Error(
      `The question has gone, but ${running.agent.label} has not shown how it was answered. Look at its terminal.`,
    );
  if (wasDenied === (answer === "allow"))
    throw new Error(
      `${running.agent.label} has recorded that it was ${wasDenied ? "denied" : "not denied"}. Somebody else may have answered first.`,
    );
}

async function openQuestionIn(layout: Parts["layout"], handle: MachineHandle, session: SessionRef) {
  const asker = await askerIn(handle, session);
  if (!asker) throw new Error(`Nothing is being asked in ${layout.mention(session)}.`);
  // Agents ignore a key that comes just as their dialog does.
  await delay(SETTLE_MS);
  return { asker, question: await readQuestion(handle, asker) };
}

export const chooseOption = (
  { layout }: Parts,
  handle: MachineHandle,
  { session, option, questionId }: InputOf<"turn.choose">,
) =>
  inSessionQueue(handle, session, async () => {
    const { asker, question } = await openQuestionIn(layout, handle, session);
    const [wanted, namesake] = question.menu?.options.filter(({ label }) => label === option) ?? [];
    if (question.id !== questionId || question.permission || !wanted) throw new Error(CHANGED);
    if (namesake) throw new Error("Two of its options have those words. Answer it in its terminal.");
    await choose(handle, asker, question, wanted);
  });

/** Returns the question that it answered. */
export function answerQuestion(
  { layout, marks, log }: Parts,
  handle: MachineHandle,
  { session, answer, questionId }: InputOf<"turn.answer">,
  { cause, isPerson }: { cause: Cause; isPerson: boolean },
): Promise<string> {
  return inSessionQueue(handle, session, async () => {
    const { asker, question } = await openQuestionIn(layout, handle, session);
    const node = layout.nodeOf(session);
    const read = isPerson ? null : marks.of(node?.id ?? null).question;
    if (isPerson && questionId !== question.id) throw new Error(CHANGED);
    if (
      (questionId ?? read?.id ?? question.id) !== question.id ||
      (read?.id === question.id && read.isAnswered)
    )
      throw new Error(
        `Nothing was answered: ${layout.mention(session)} now asks something that you have not read. Run "moorage read ${session.name}".`,
      );
    if (!question.permission)
      throw new Error(
        `Nothing was answered: this is not recognised as a question for permission. Answer it in its terminal, or name an option with "moorage send --force".\n\n${question.text}`,
      );
    if (node) marks.set(node.id, { question: { id: question.id, isAnswered: true } });
    await choose(handle, asker, question, question.permission[answer]);
    await confirm(handle, asker, question, answer);
    log.add({ ...session, ...cause, action: answer, title: node?.title ?? null, bytes: null });
    return question.text;
  });
}
