import type { PageStart } from "../../protocol/search.ts";
import type { Queries } from "../store/search/queries.ts";
import { wordsOf } from "../store/search/terms.ts";
import { excerpter } from "./excerpt.ts";

/** A shorter start belongs to too many words, and a number's start is another number. */
const UNFINISHED_WORD = /\p{L}{3}$/u;

function search(queries: Queries, { text, limit }: { text: string; limit: number }) {
  const wanted = { words: wordsOf(text), isOpenEnded: false };
  const find = () => (wanted.words.length > 0 ? queries.hits(wanted, limit + 1) : []);
  let hits = find();
  wanted.isOpenEnded = hits.length === 0 && UNFINISHED_WORD.test(wanted.words.at(-1)?.at(-1) ?? "");
  if (wanted.isOpenEnded) hits = find();
  const excerptOf = excerpter(wanted);
  const matches = hits.slice(0, limit).map(({ text, ...hit }) => {
    const { folder = null, title = null } = queries.locate(hit.agent, hit.conversation) ?? {};
    return { ...hit, folder, title, ...excerptOf(text) };
  });
  return { matches, more: hits.length > limit };
}

/** What the index can be asked. */
export const QUESTIONS = {
  search,
  page: (
    queries: Queries,
    { folder, after, limit }: { folder: string; after?: PageStart | undefined; limit: number },
  ) => queries.page(folder, after, limit),
  locate: (queries: Queries, { agent, id }: { agent: string; id: string }) => ({
    found: queries.locate(agent, id),
  }),
  nothing: (_queries: Queries, _input: object) => ({}),
};

export type Question = keyof typeof QUESTIONS;
export type InputTo<Name extends Question> = Parameters<(typeof QUESTIONS)[Name]>[1];
export type AnswerTo<Name extends Question> = ReturnType<(typeof QUESTIONS)[Name]>;
