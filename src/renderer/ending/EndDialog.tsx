import { useState } from "react";
import { identityOf } from "../../protocol/identity.ts";
import type { Process } from "../../protocol/sessions.ts";
import { AgentTurn } from "../agents/AgentTurn.tsx";
import { ClosingConfirmation } from "../closing/ClosingConfirmation.tsx";
import { OnMachines } from "../machines/OnMachines.tsx";
import { withDescendants } from "../processes/tree.ts";
import { isOursToSleep } from "../sleep/requests.ts";
import { SleepOffer } from "../sleep/SleepOffer.tsx";
import { Message } from "../ui/Message.tsx";
import { Confirmation } from "./Confirmation.tsx";
import { EndingProcesses, EndingSessions } from "./EndingList.tsx";
import { LeftTreeList } from "./LeftTreeList.tsx";
import { type Answer, type SessionsMatter, useQuestion } from "./question.ts";
import { cautionsFor, describeMemory, describeNodes, headingsOf } from "./wording.ts";

export function EndDialog() {
  const question = useQuestion((state) => state.question);
  if (!question) return null;
  const { id, matter, answer } = question;
  if (matter.about === "closing")
    return <ClosingConfirmation key={id} closings={matter.closings} answer={answer} />;
  if (matter.about === "sessions") return <SessionsConfirmation key={id} {...matter} answer={answer} />;
  return (
    <Confirmation key={id} {...matter} onConfirm={() => answer({ spare: [] })} onCancel={() => answer(null)}>
      {matter.about === "processes" && <OnMachines machines={[matter.machine]} />}
      {matter.about === "processes" && <EndingProcesses processes={matter.processes} />}
    </Confirmation>
  );
}

function SessionsConfirmation({
  subject,
  machines,
  preview,
  answer,
}: SessionsMatter & { answer(given: Answer): void }) {
  const [unticked, setUnticked] = useState<Process[]>([]);
  const sessions = preview.ok ? preview.sessions : null;
  const members = (sessions ?? []).flatMap((session) => session.processes ?? []);
  const spared = withDescendants(members, unticked);
  const sleepable = subject.kind === "project" ? [] : (sessions ?? []).filter(isOursToSleep);

  return (
    <Confirmation
      {...headingsOf(subject)}
      summary={`${describeMemory(sessions, [...spared])} ${describeNodes(subject, sessions)}`}
      cautions={cautionsFor(sessions ?? [], [...spared])}
      onConfirm={() => answer({ spare: [...spared].map(identityOf) })}
      onCancel={() => answer(null)}
    >
      <OnMachines machines={machines} />
      {sleepable.length > 0 && (
        <SleepOffer
          sessions={sleepable}
          sparing={spared.size > 0}
          onSleep={(force) => answer({ spare: [], sleep: force ? "forced" : "asked" })}
        />
      )}
      {subject.kind === "session" && sessions?.[0] && (
        <AgentTurn agent={sessions[0].agent} turn={sessions[0].turn} />
      )}
      {subject.kind === "session" ? (
        <EndingProcesses processes={members.filter((member) => !member.leftTree)} />
      ) : (
        <EndingSessions sessions={sessions ?? []} />
      )}
      <LeftTreeList sessions={sessions ?? []} spared={spared} unticked={unticked} onChange={setUnticked} />
      {!preview.ok && (
        <Message tone="warning" title="Could not see what is running" details={[preview.reason]} />
      )}
    </Confirmation>
  );
}
