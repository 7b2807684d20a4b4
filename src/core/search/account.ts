import { createHash } from "node:crypto";
import { z } from "zod";
import { ConversationId } from "../../protocol/agents.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { parseJson } from "../agents/stores.ts";
import type { Note } from "../agents/transcripts/archives/archive.ts";
import type { Heading } from "../store/search/catalogue.ts";
import type { Message, Rewind } from "../store/search/passages.ts";
import { flatten } from "../store/search/terms.ts";

/** The weakest first. */
const TITLE_SOURCES = ["nothing", "a command", "a prompt", "the agent", "the user"] as const;

/** These would turn the rest of a row around. */
const DIRECTION_MARKS = /[\u202a-\u202e\u2066-\u2069]/g;

const Place = z.object({
  /** Where to read on, and what must still stand before that place. Each kind of transcript has its own measure. */
  offset: z.int().default(0),
  proof: z.string().default(""),
  /** Of a plain file: how many bytes were seen, a torn last line included, and their checksum. */
  seen: z.int().default(0),
  checksum: z.int().default(0),
});
type Place = z.infer<typeof Place>;

const Bookmark = Place.extend({
  conversation: z.string().optional(),
  folder: z.string().optional(),
  title: z.string().optional(),
  /** That of the prompt which gave the title. */
  titleKey: z.string().optional(),
  titleSource: z.enum(TITLE_SOURCES).default("nothing"),
  isSubagent: z.boolean().default(false),
  isArchived: z.boolean().default(false),
  hasReply: z.boolean().default(false),
  messages: z.int().default(0),
  lastMessage: z.string().default(""),
});

/** One stretch of a transcript. If it `beginsAnew`, all that was read before no longer holds. */
export type Stretch = {
  bookmark: string;
  heading: Heading;
  changes: (Message | Rewind)[];
  beginsAnew: boolean;
};

export const digestOf = (...parts: (string | Buffer)[]): string =>
  parts
    .reduce((hash, part) => hash.update(part), createHash("sha1"))
    .digest("base64url")
    .slice(0, 12);

/** What has been learnt of one transcript. A bookmark holds all of it but the messages. */
export class Account {
  #state: z.infer<typeof Bookmark>;
  #changes: Stretch["changes"] = [];
  #beginsAnew = false;
  readonly #modifiedAt: number;
  readonly #needsReply: boolean;

  constructor(bookmark: string | null, modifiedAt: number, needsReply = false) {
    const state = Bookmark.safeParse(parseJson(bookmark ?? "{}")).data;
    this.#state = state ?? Bookmark.parse({});
    this.#beginsAnew = !state;
    this.#modifiedAt = modifiedAt;
    this.#needsReply = needsReply;
  }

  get place(): Place {
    const { offset, proof, seen, checksum } = this.#state;
    return { offset, proof, seen, checksum };
  }

  beginAnew(): void {
    [this.#state, this.#changes, this.#beginsAnew] = [Bookmark.parse({}), [], true];
  }

  learn(notes: Note[]): void {
    const state = this.#state;
    for (const note of notes) {
      if (note.kind === "about") {
        if (note.conversation) state.conversation ??= ConversationId.safeParse(note.conversation).data;
        if (note.folder?.startsWith("/") && note.folder.length <= LIMITS.folderLength)
          state.folder ??= note.folder;
        state.isSubagent ||= note.isSubagent ?? false;
        state.isArchived = note.isArchived ?? state.isArchived;
      } else if (note.kind === "title") this.#entitle(note.text, note.isUsers ? "the user" : "the agent");
      else if (note.kind === "rewind") this.#rewind(note);
      else if (!state.isSubagent) this.#add(note);
    }
  }

  /** Hands over what was learnt since the last stretch. */
  stretchTo(place: Partial<Place>): Stretch {
    const state = Object.assign(this.#state, place);
    const heading = {
      conversation: (!state.isSubagent && state.conversation) || null,
      folder: state.folder ?? null,
      title: state.title ?? null,
      isListed:
        !state.isArchived && (this.#needsReply ? state.hasReply : state.messages > 0 || Boolean(state.title)),
    };
    const stretch = {
      bookmark: JSON.stringify(state),
      heading,
      changes: this.#changes,
      beginsAnew: this.#beginsAnew,
    };
    [this.#changes, this.#beginsAnew] = [[], false];
    return stretch;
  }

  #add({ kind, text, at = this.#modifiedAt, key }: Extract<Note, { at: unknown }>): void {
    const state = this.#state;
    state.hasReply ||= kind === "reply";
    if (key === undefined) {
      const digest = digestOf(kind, text);
      if (digest === state.lastMessage) return;
      state.lastMessage = digest;
    }
    if (kind === "prompt" && text)
      this.#entitle(text, /^\/[\w:-]+ /.test(text) ? "a command" : "a prompt", key);
    this.#changes.push({ kind, text, at, key, position: state.messages++ });
  }

  #rewind(note: Rewind): void {
    if (note.key === this.#state.titleKey)
      Object.assign(this.#state, { title: undefined, titleSource: "nothing" });
    this.#changes.push(note);
  }

  /** Of prompts the first counts, and of titles the last. */
  #entitle(text: string, source: (typeof TITLE_SOURCES)[number], titleKey?: string): void {
    const gain = TITLE_SOURCES.indexOf(source) - TITLE_SOURCES.indexOf(this.#state.titleSource);
    if (gain < 0 || (gain === 0 && source.startsWith("a "))) return;
    const title = flatten(text.trimStart().slice(0, LIMITS.titleLength).replace(DIRECTION_MARKS, ""));
    if (title) Object.assign(this.#state, { title, titleKey, titleSource: source });
  }
}
