import { create } from "zustand";
import type { SessionRef } from "../../protocol/names.ts";
import type { Reply } from "../../protocol/reply.ts";
import type { Receipt, Session } from "../../protocol/sessions.ts";
import { call } from "../connection/connection.ts";
import type { Report } from "../ui/Message.tsx";
import { reportOn, type Subject } from "./wording.ts";

export type Preview = Reply<{ sessions: Session[] }>;

type Ending = {
  subject: Subject;
  sessions: SessionRef[];
  ask: "always" | "unless-idle";
  carryOut(): Promise<Reply<Receipt>>;
};

export type Question = { subject: Subject; preview: Preview; answer(confirmed: boolean): void };

export const useQuestion = create<{ question: Question | null }>(() => ({ question: null }));

function confirm(subject: Subject, preview: Preview): Promise<boolean> {
  useQuestion.getState().question?.answer(false);
  return new Promise((resolve) => {
    const answer = (confirmed: boolean) => {
      useQuestion.setState({ question: null });
      resolve(confirmed);
    };
    useQuestion.setState({ question: { subject, preview, answer } });
  });
}

/** The one way to end things: look again, ask, end, report. Null when the user declined. */
export async function runEnding(ending: Ending): Promise<{ report: Report; asked: boolean } | null> {
  const { subject, sessions } = ending;
  const preview = await call("session.preview", { sessions });

  if (preview.ok && preview.sessions.length === 0 && subject.kind === "session" && !subject.hasNode) {
    return { report: { tone: "success", title: `“${subject.name}” had already ended.` }, asked: false };
  }

  const knownIdle = preview.ok && preview.sessions.every((session) => !session.busy);
  const asked = ending.ask === "always" || !knownIdle;
  if (asked && !(await confirm(subject, preview))) return null;

  return { report: reportOn(subject, await ending.carryOut()), asked };
}
