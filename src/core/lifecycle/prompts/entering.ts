import type { Integration, Sight } from "../../agents/agent.ts";
import { readMenu } from "../../agents/menu.ts";
import type { RunningAgent } from "../../agents/running-agent.ts";
import { footOf, lettersOf, parseScreen, textOf } from "../../agents/screen.ts";
import { type Entry, turnOf } from "../../agents/transcripts/entries.ts";
import { type Glance, Keyboard } from "../../machine/tmux/keyboard.ts";
import { ASKING, type Hold, WORKING } from "../../policy/delivery.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import type { Located } from "../../sessions/inquiry.ts";
import type { Attempt } from "../../store/prompts.ts";
import { isCommand, isDraftOf, isRefusedCommand, PLACEHOLDER, piecesOf } from "./pasting.ts";

/** Agents take an Enter that comes right after a paste for a part of it. */
export const SETTLE_MS = 250;
/** A key takes a moment to show, and tmux counts whole seconds. */
const QUIET_SECONDS = 2;
const ENTER_AGAIN_MS = 2000;
const MOST_ENTERS = 3;
/** How long a transcript is given to appear, before the screen alone has to tell. */
const RECORD_MS = 3000;
/** How long an agent is given to say that it has no such command. */
const REFUSAL_MS = 700;
const PATIENCE_MS = 30_000;
const SAMPLE = 30;
const ENTERED = "entered";

const GOING_IN: Hold = { reason: "It is going in.", isBrief: true };
const unless = (reason: string, failAfterMs = PATIENCE_MS): Hold => ({ reason, failAfterMs, isBrief: true });

type Sending = { text: string; attempt: Attempt };

/** What its agent has recorded after that prompt. `turn` is null if the prompt is not there, and `entries` if no transcript is. */
export async function findTurn(
  { transcripts }: MachineHandle,
  { text, attempt }: Sending,
  current: string | null,
) {
  const { speaker, after } = attempt;
  let entries: Entry[] | null = null;
  for (const conversation of new Set([speaker.conversation, current])) {
    entries = (await transcripts.read({ ...speaker, conversation })) ?? entries;
    const turn = entries && turnOf(entries, text, after);
    if (turn) return { turn, entries, conversation };
  }
  return { turn: null, entries, conversation: speaker.conversation ?? current };
}

/** Where an agent's prompt cannot be made out, the text counts as its draft once its screen shows the end of that. */
function sightOf(
  running: RunningAgent,
  { captured }: Glance,
  pasted: string,
  isEntered: boolean,
): Sight | null {
  const { readScreen, record } = running.agent.integration ?? {};
  const screen = parseScreen(captured);
  const sight = readScreen?.(screen) ?? null;
  const [shown, end] = [lettersOf(textOf(screen)), lettersOf(pasted).slice(-SAMPLE)];
  const draft = { shows: "a draft", draft: pasted } as const;
  if (!record) return pasted && sight?.shows === "a turn" && shown.endsWith(end) ? draft : sight;
  if (sight || !running.isTakenAtItsWord) return sight;
  if (!pasted) return readMenu(screen) ? null : { shows: "an empty prompt" };
  return !isEntered && (shown.includes(end) || PLACEHOLDER.test(footOf(screen, 10))) ? draft : null;
}

/** Takes one prompt from an empty prompt to its agent's record. Each step begins from what tmux has noted, so any supervisor can go on. */
export class Entering {
  readonly #handle: MachineHandle;
  readonly #sending: Sending;
  #draft = { text: "", since: 0 };
  #draftBeforePaste: string | null = null;
  #enters = 0;
  #hasTurned = false;
  #enteredAt = performance.now();

  constructor(handle: MachineHandle, sending: Sending) {
    this.#handle = handle;
    this.#sending = sending;
  }

  get hasJustEntered(): boolean {
    return this.#enters > 0 && performance.now() - this.#enteredAt < RECORD_MS;
  }

  /** `withdrawn`: none of it has gone in, and its agent is no longer ready. */
  async step(located: Located, integration: Integration): Promise<Hold | "taken" | "withdrawn"> {
    const { text, attempt } = this.#sending;
    const keyboard = new Keyboard(this.#handle.tmux, located);
    const glance = await keyboard.glance();
    const [id, stage] = glance.stage.split(":");
    const pieces = piecesOf(text, integration);
    const pasted = id !== attempt.id ? 0 : stage === ENTERED ? pieces.length : Number(stage);
    const isEntered = id === attempt.id && stage === ENTERED;
    const sofar = pieces.slice(0, pasted).join("");
    const sight = sightOf(located.running, glance, sofar, isEntered);

    const pasteNext = async () => {
      if (await keyboard.paste(glance, pieces[pasted] ?? "", `${attempt.id}:${pasted + 1}`))
        this.#draftBeforePaste = sight?.draft ?? null;
      return GOING_IN;
    };
    if (pasted === 0) {
      if (sight?.shows !== "an empty prompt" || !(await this.#isListening(located))) return "withdrawn";
      return glance.quietSeconds < QUIET_SECONDS
        ? { reason: "Somebody is typing there.", isBrief: true }
        : pasteNext();
    }

    this.#hasTurned ||= isEntered && located.running.turn !== "idle";
    const isDraft = sight?.shows === "a draft";
    const { label } = located.running.agent;
    if (isEntered && isRefusedCommand(text, textOf(parseScreen(glance.captured))))
      return {
        reason: `${label} takes its first word for a command, and has none of that name.`,
        failAfterMs: 0,
      };
    if (isEntered || !isDraft) {
      const { turn, entries } = await findTurn(this.#handle, this.#sending, located.running.conversation);
      if (turn || (isEntered && !isDraft && this.#isTakenUnrecorded(located.running, entries)))
        return "taken";
    }
    if (isEntered && !isDraft && performance.now() - this.#enteredAt < RECORD_MS) return GOING_IN;
    if (located.running.turn === "needs-you") return ASKING;
    // After our Enter that is most likely this prompt's turn, whose record may lag behind.
    if (located.running.turn === "working" && integration.record) return { ...WORKING, isBrief: isEntered };
    if (!isDraft)
      return unless(
        isEntered
          ? `${label} has not recorded it as it was sent. Look at its terminal before you retry it.`
          : `It was pasted, but ${label} does not show it as a draft, so Enter was not pressed. Its terminal may be too small.`,
      );

    const draft = sight.draft ?? "";
    if (draft !== this.#draft.text) this.#draft = { text: draft, since: performance.now() };
    // An agent may add a hint to a command. With no key since the paste, that is all that it can be.
    const isHinted =
      isCommand(text) &&
      lettersOf(draft).startsWith(lettersOf(text)) &&
      glance.quietSeconds * 1000 >= Date.now() - attempt.at;
    if (!(isDraftOf(draft, sofar) || isHinted) || draft === this.#draftBeforePaste)
      return {
        ...unless(
          `What stands at the prompt of ${label} is not this alone, so Enter was not pressed. Send it or clear it there.`,
          10_000,
        ),
        edition: draft,
      };
    const isEarly =
      isEntered &&
      (!integration.record ||
        this.#enters >= MOST_ENTERS ||
        performance.now() - this.#enteredAt < ENTER_AGAIN_MS);
    const stands = unless(`It stands at the prompt of ${label}, which does not take it.`);
    if (isEarly || performance.now() - this.#draft.since < SETTLE_MS || !(await this.#isListening(located)))
      return stands;
    if (pasted < pieces.length) return pasteNext();
    if (await keyboard.press(glance, "Enter", `${attempt.id}:${ENTERED}`)) {
      this.#enters++;
      this.#enteredAt = performance.now();
    }
    return stands;
  }

  /** It has shown the text, and let go of it at our Enter. That is all there is where it records nothing. */
  #isTakenUnrecorded({ agent, isTakenAtItsWord }: RunningAgent, entries: Entry[] | null): boolean {
    if (!agent.integration?.record) return true;
    if (isCommand(this.#sending.text)) return performance.now() - this.#enteredAt > REFUSAL_MS;
    const hasLetGo = !isTakenAtItsWord || this.#hasTurned;
    return hasLetGo && !entries?.length && performance.now() - this.#enteredAt > RECORD_MS;
  }

  /** An agent that was killed or stopped leaves its last screen, above a shell. */
  async #isListening({ session, running }: Located): Promise<boolean> {
    const inFront = await this.#handle.tracker.lookAt(session.run);
    const isFree =
      running.turn === "idle" || (running.turn === "working" && !running.agent.integration?.record);
    return isFree && inFront.some((each) => each.running === running);
  }
}
