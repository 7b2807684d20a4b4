import { z } from "zod";
import type { Rewind, Role } from "../../../store/search/passages.ts";
import { Timestamp } from "../entries.ts";

/** What a transcript tells of itself. Of a conversation and a folder, the first that is told holds. */
type About = {
  kind: "about";
  conversation?: string | undefined;
  folder?: string | undefined;
  isSubagent?: boolean;
  /** It was put away, so it is searched and not listed. */
  isArchived?: boolean;
};

/** What the search index takes from a transcript. */
export type Note =
  | About
  | { kind: Role; text: string; at: number | undefined; key?: string | undefined }
  | { kind: "title"; text: string; isUsers: boolean }
  | Rewind;

/** Patterns are for paths below the store. */
export type FileArchive = {
  kind: "files";
  directories: RegExp;
  /** A group `id` is the conversation. A `.json` file is one value, and any other has one on each line. */
  transcripts: RegExp;
  /** Tried on the start of a line, so that the bulk of a transcript is never parsed. */
  noise?: RegExp;
  /** A file that holds the conversation's folder, relative to the transcript's directory. */
  folderFile?: string;
  /** Matches the folder of a store whose conversations were put away. */
  archivedStore?: RegExp;
  /** It resumes only a conversation that has had a reply. */
  needsReply?: boolean;
  notesOf(line: unknown): Note[];
};

/** How all that an agent has stored is found and read. */
export type Archive = FileArchive | { kind: "OpenCode's databases"; databases: RegExp };

/** A line is worth reading even if its time is not. */
export const When = Timestamp.optional().catch(undefined);

const Part = z.object({ text: z.string().default(""), thought: z.boolean().optional() });

/** The texts of a message, without its thoughts. */
export const Said = z.union([
  z.string().transform((text) => [text]),
  z.array(Part).transform((parts) => parts.map(({ text, thought }) => (thought ? "" : text))),
]);

/** `injected` matches the texts that the agent has put there. */
export function messageOf(kind: Role, at: number | undefined, texts: string[], injected?: RegExp): Note[] {
  const text = texts.filter((each) => each.trim() && !injected?.test(each.trimStart())).join("\n");
  return text ? [{ kind, at, text }] : [];
}

export const titleOf = (text: string | undefined, isUsers: boolean): Note[] =>
  text ? [{ kind: "title", text, isUsers }] : [];
