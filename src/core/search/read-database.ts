import { join } from "node:path";
import { notesOfSession, readMessage } from "../agents/transcripts/archives/opencode.ts";
import { openCodeMessages } from "../store/opencode-database.ts";
import type { KnownStore, Unread } from "../store/search/catalogue.ts";
import { Account, type Stretch } from "./account.ts";
import { LONGEST_LINE_BYTES } from "./lines.ts";

type Identified = { id: string; parts: { id: string }[] };

const idsOf = (message: Identified | undefined): string =>
  message ? [message, ...message.parts].map(({ id }) => `${id} `).join("") : "";

/**
 * One conversation of OpenCode's. Its bookmark is the number and the ids of the first message that may still change: a
 * reply that is being written, or else the last. If those ids no longer stand at that number, something was taken back.
 */
export function* readDatabase(
  store: KnownStore,
  { directory, name, bookmark, modifiedAt }: Unread,
): Generator<Stretch> {
  const account = new Account(bookmark, modifiedAt);
  const from = (offset: number) =>
    openCodeMessages(join(store.folder, directory), name, offset, LONGEST_LINE_BYTES);
  let page = from(account.place.offset);
  if (!idsOf(page?.messages[0]).startsWith(account.place.proof)) {
    account.beginAnew();
    page = from(0);
  }
  let { offset, proof } = account.place;
  let [next, isHeld] = [offset, false];
  for (; page; page = page.hasMore ? from(next) : null) {
    account.learn([{ kind: "about", conversation: name }, ...notesOfSession(page)]);
    for (const message of page.messages) {
      const { notes, isOpen } = readMessage(message);
      account.learn(notes);
      if (!isHeld) [offset, proof, isHeld] = [next, idsOf(message), isOpen];
      next++;
    }
    yield account.stretchTo({ offset, proof });
  }
}
