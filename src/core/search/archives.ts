import * as kinds from "../agents/kinds/index.ts";
import type { Archive } from "../agents/transcripts/archives/archive.ts";
import type { KnownStore } from "../store/search/catalogue.ts";

const AGENTS = Object.values(kinds).flat();

export function archiveOf({ agent }: KnownStore): Archive {
  const archive = AGENTS.find(({ name }) => name === agent)?.integration?.record?.archive;
  if (!archive) throw new Error(`It is not known how ${agent} keeps its conversations.`);
  return archive;
}
