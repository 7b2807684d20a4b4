import { identityKey } from "../../protocol/identity.ts";
import { type Menu, permissionIn, plainText, readMenu } from "../agents/menu.ts";
import type { RunningAgent } from "../agents/running-agent.ts";
import { footOf, parseScreen, signsOf } from "../agents/screen.ts";
import { type Call, openCallsIn } from "../agents/transcripts/entries.ts";
import { type Glance, Keyboard } from "../machine/tmux/keyboard.ts";
import { pollUntil } from "../support/clock.ts";
import { fingerprint } from "../support/ids.ts";
import type { MachineHandle } from "./handle.ts";
import type { Located } from "./inquiry.ts";
import { speakerOf } from "./transcripts.ts";

export type Question = {
  id: string;
  text: string;
  menu: Menu | null;
  permission: ReturnType<typeof permissionIn>;
  /** The use of a tool that it is about, if its transcript tells that for sure. */
  call: Call | null;
  /** That call's command or file, or that of the only one which is open. */
  subject: string | null;
  glance: Glance;
};

/** An agent may say that it asks before it has drawn that, or recorded what about. */
const DRAWING_MS = 1000;
const LINES_OF_UNKNOWN_DIALOG = 20;
const SAMPLE = 30;
/** The mark of the selected option, and spinners. */
const MOVING_MARKS = /^[❯›●→] |^> (?=\d+\. )|[\u2800-\u28ff]/gm;

/** Null at its prompt, whatever its conversation above that looks like. */
export function menuOn({ agent: { integration } }: RunningAgent, { captured }: Glance): Menu | null {
  const screen = parseScreen(captured);
  const shows = integration?.readScreen?.(screen)?.shows ?? "a dialog";
  return shows === "a dialog" ? (integration?.readMenu ?? readMenu)(screen) : null;
}

/** A dialog may show only the start of a command, or the name of a file. */
function callsShownIn(text: string, open: Call[]): Call[] {
  const shows = (part: string) => signsOf(part) !== "" && signsOf(text).includes(signsOf(part));
  const whole = open.filter(({ subject }) => shows(subject));
  const nameOf = (subject: string) =>
    /^\/.*\/([^/]+)$/.exec(subject)?.[1] ?? signsOf(subject).slice(0, SAMPLE);
  return whole.length > 0 ? whole : open.filter(({ subject }) => shows(nameOf(subject)));
}

async function lookAtQuestion({ tmux, transcripts }: MachineHandle, located: Located) {
  const { running } = located;
  const open = (await transcripts.readWithSubagents(speakerOf(located))).flatMap(openCallsIn);
  const glance = await new Keyboard(tmux, located).glance();
  const menu = menuOn(running, glance);
  const shown =
    menu?.text ?? plainText(footOf(parseScreen(glance.captured), LINES_OF_UNKNOWN_DIALOG).split("\n"));
  const calls = callsShownIn(shown, open);
  const permission = menu && permissionIn(menu, running.agent.integration?.asksPermission);
  const added =
    calls.length > 0 || !permission
      ? calls.flatMap(({ subject }) => (shown.includes(subject) ? [] : `In full: ${subject}`))
      : open.map(({ subject }) => `Its transcript has this call open: ${subject}`);
  const asking = [
    identityKey(running.found.row),
    (calls.length > 0 ? calls : open).map(({ id }) => id),
    signsOf(shown.replace(MOVING_MARKS, "")),
  ];
  const question: Question = {
    id: fingerprint(JSON.stringify(asking), 12),
    text: [shown, ...added].join("\n\n"),
    menu,
    permission,
    call: calls.length === 1 ? (calls[0] ?? null) : null,
    subject: (calls[0] ?? (permission && open.length === 1 ? open[0] : null))?.subject ?? null,
    glance,
  };
  return { question, isWhole: menu !== null && (!question.permission || open.length > 0) };
}

/** What an agent that needs you is asking. Two looks in a row have to agree, since it may be in the middle of drawing. */
export async function readQuestion(handle: MachineHandle, located: Located): Promise<Question> {
  let last = await lookAtQuestion(handle, located);
  await pollUntil(async () => {
    const before = last;
    last = await lookAtQuestion(handle, located);
    return last.isWhole && last.question.id === before.question.id;
  }, DRAWING_MS);
  return last.question;
}
