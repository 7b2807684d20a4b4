import { create } from "zustand";
import type { ProcessIdentity } from "../../protocol/names.ts";
import type { Reply } from "../../protocol/reply.ts";
import type { Process, Session } from "../../protocol/sessions.ts";
import type { Closing } from "../../protocol/status.ts";
import type { Subject } from "./wording.ts";

export type SessionsMatter = {
  about: "sessions";
  subject: Subject;
  machines: string[];
  preview: Reply<{ sessions: Session[] }>;
};
type ProcessesMatter = {
  about: "processes";
  machine: string;
  title: string;
  summary: string;
  action: string;
  processes: Process[];
  cautions: string[];
};
/** Something that the user may do in spite of a caution. */
type RiskMatter = {
  about: "risk";
  title: string;
  summary: string;
  action: string;
  cautions: string[];
};
type ClosingMatter = { about: "closing"; closings: Closing[] };

/** Null when the user declined. With `sleep`, they chose that in place of ending. */
export type Answer = { spare: ProcessIdentity[]; sleep?: "asked" | "forced" } | null;
type Question = {
  id: number;
  matter: SessionsMatter | ProcessesMatter | ClosingMatter | RiskMatter;
  answer(answer: Answer): void;
};

export const useQuestion = create<{ question: Question | null }>(() => ({ question: null }));

let nextId = 1;

export function confirm(matter: Question["matter"]): Promise<Answer> {
  useQuestion.getState().question?.answer(null);
  return new Promise((resolve) => {
    const answer = (given: Answer) => {
      useQuestion.setState({ question: null });
      resolve(given);
    };
    useQuestion.setState({ question: { id: nextId++, matter, answer } });
  });
}
