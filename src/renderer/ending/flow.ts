import type { ProcessIdentity, SessionRef } from "../../protocol/names.ts";
import { call } from "../connection/connection.ts";
import { isOursToSleep, sleepSessions } from "../sleep/requests.ts";
import type { Report } from "../ui/Message.tsx";
import { type Answer, confirm } from "./question.ts";
import type { Subject } from "./wording.ts";

type Ending = {
  subject: Subject;
  sessions: SessionRef[];
  ask: "always" | "unless-idle";
  carryOut(choice: { spare?: ProcessIdentity[] }): Promise<Report>;
};

/** The one way to end sessions: look again, ask, end, report. Null when the user declined. */
export async function runEnding(ending: Ending): Promise<{ report: Report; asked: boolean } | null> {
  const { subject, sessions } = ending;
  const preview = await call("session.preview", { sessions });

  if (preview.ok && preview.sessions.length === 0 && subject.kind === "session" && !subject.hasNode) {
    return { report: { tone: "success", title: `“${subject.name}” had already ended.` }, asked: false };
  }

  const knownIdle = preview.ok && preview.sessions.every((session) => !session.busy);
  const asked = ending.ask === "always" || !knownIdle;
  const machines = sessions.map(({ machine }) => machine);
  const answer: Answer = asked
    ? await confirm({ about: "sessions", subject, machines, preview })
    : { spare: [] };
  if (!answer) return null;

  const report =
    answer.sleep && preview.ok
      ? await sleepSessions(preview.sessions.filter(isOursToSleep), answer.sleep)
      : await ending.carryOut(answer.spare.length > 0 ? { spare: answer.spare } : {});
  return { report, asked };
}
