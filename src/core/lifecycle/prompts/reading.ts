import { stripVTControlCharacters } from "node:util";
import type { InputOf, OutputOf } from "../../../protocol/operations.ts";
import { unwrap } from "../../../protocol/reply.ts";
import { parseScreen, textOf } from "../../agents/screen.ts";
import {
  type Entry,
  endingOf,
  lastReplyIn,
  lastTurnIn,
  whyUnanswered,
} from "../../agents/transcripts/entries.ts";
import { hasAgent } from "../../sessions/followed-panes.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import type { Reader } from "../../sessions/reader.ts";
import { speakerOf } from "../../sessions/transcripts.ts";
import type { Store } from "../../store/store.ts";
import { pollUntil } from "../../support/clock.ts";
import { findSession } from "../../tmux/session.ts";
import { tellQuestion } from "./answer.ts";

type Parts = Pick<Store, "layout" | "marks" | "log" | "screens" | "isWritable"> & { reader: Reader };

/** An agent says that it is idle a moment before its reply is on disk. */
const RECORD_MS = 1000;
const LINES_OF_SAVED_SCREEN = 50;
const NOTHING_ASKED = { question: null, questionId: null, asksPermission: false, options: [] };

/** Reads files and screens, and types nothing. */
export async function readSession(
  parts: Parts,
  handle: MachineHandle,
  wanted: InputOf<"turn.read">,
  mayAnswerUnnamed: boolean,
): Promise<OutputOf<"turn.read">> {
  const { layout, screens, reader } = parts;
  // One that sleeps has no processes to look at.
  const before = layout.findNode(wanted.nodeId);
  const listing = before?.sleep && (await reader.read(handle, "listing"));
  const view =
    listing && !findSession(listing.listings, before.session) ? listing : await reader.read(handle, "quick");
  const node = layout.findNode(wanted.nodeId);
  const session = node?.session ?? wanted.session;
  const listed = findSession(view.listings, session);
  if (!listed && !node) throw new Error(`There is no such session: ${session.name}.`);
  unwrap(view.turns);

  const located = handle.tracker.panesOf(session.run).find(hasAgent);
  const stored = node?.resumption && { ...node.resumption, place: node.resumption };
  const subject = (located ? speakerOf(located) : stored) ?? null;
  let entries = null as Entry[] | null;
  await pollUntil(async () => {
    entries = await handle.transcripts.read(subject);
    return located?.running.turn !== "idle" || !entries?.length || endingOf(entries) !== null;
  }, RECORD_MS);
  const asked = listed ? await tellQuestion(parts, handle, session, mayAnswerUnnamed) : NOTHING_ASKED;

  const isFresh = located?.running.isFresh ?? stored?.isFresh ?? true;
  const lack =
    !entries &&
    !isFresh &&
    "Its transcript was not found, so its last reply is not known. Its screen may show it.";
  if (lack && !wanted.screen && !asked.question) throw new Error(`${lack} Pass --screen to see that.`);
  // Once a turn is over, an earlier reply would pass for its own.
  const isOver = located?.running.turn !== "working" && located?.running.turn !== "needs-you";
  const turn = entries?.some(({ kind }) => kind === "prompt") && isOver ? lastTurnIn(entries) : null;
  const warning = lack || (turn && whyUnanswered(turn));
  const result = { reply: lastReplyIn(turn ?? entries ?? []), ...asked, warnings: warning ? [warning] : [] };
  if (!wanted.screen) return result;
  if (listed) {
    const paneId = located?.pane.id;
    const shown = await handle.tmux.history(listed, { lines: 0, colours: false, ...(paneId && { paneId }) });
    return { ...result, screen: textOf(parseScreen(shown)) };
  }
  const saved = node && (await screens.read(node.id));
  return {
    ...result,
    screen: saved && textOf(parseScreen(stripVTControlCharacters(saved)).slice(-LINES_OF_SAVED_SCREEN)),
  };
}
