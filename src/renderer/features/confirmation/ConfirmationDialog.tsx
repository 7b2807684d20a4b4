import { Moon, Server } from "lucide-react";
import { useState } from "react";
import { useStore } from "zustand";
import { withDescendants } from "../../../protocol/family.ts";
import { identityOf } from "../../../protocol/identity.ts";
import type { Session } from "../../../protocol/sessions.ts";
import { cautionsFor, describeMemory, describeNodes, headingsOf } from "../../actions/end-wording.ts";
import { isOursToSleep } from "../../actions/sleep.ts";
import { AgentTurn } from "../../parts/marks.tsx";
import { useNames, useSupervisor } from "../../supervisor/context.ts";
import { isRemote } from "../../supervisor/machines.ts";
import { asTree } from "../../supervisor/process-tree.ts";
import { Button } from "../../ui/Button.tsx";
import { Message } from "../../ui/Message.tsx";
import type { Answer, Proposal } from "../../window/confirmation.ts";
import { useScope } from "../../window/context.tsx";
import { BulkSleepConfirmation } from "./BulkSleepConfirmation.tsx";
import { Confirmation } from "./Confirmation.tsx";
import { EndingProcesses, EndingSessions, isOptional, LeftTreeList } from "./lists.tsx";
import { OutsideList } from "./OutsideList.tsx";

export function ConfirmationDialog() {
  const { confirmation } = useScope();
  const pending = useStore(confirmation);
  if (!pending) return null;
  const { id, proposal, answer } = pending;
  if (proposal.about === "bulk-sleep")
    return <BulkSleepConfirmation key={id} plan={proposal.plan} answer={answer} />;
  if (proposal.about === "sessions") return <SessionsConfirmation key={id} {...proposal} answer={answer} />;
  return (
    <Confirmation key={id} {...proposal} harmless={proposal.about === "import"} answer={answer}>
      {"machine" in proposal && <OnMachines machines={[proposal.machine]} />}
      {proposal.about === "import" && <OutsideList agents={proposal.agents} />}
      {proposal.about === "processes" && <EndingProcesses processes={proposal.processes} />}
      {proposal.about === "loss" &&
        proposal.lists.map(({ heading, names }) => (
          <section key={heading}>
            <h3>It holds {heading}</h3>
            <p className="well command command-box">{names.join("\n")}</p>
          </section>
        ))}
    </Confirmation>
  );
}

type SessionsProps = Extract<Proposal, { about: "sessions" }> & { answer(given: Answer): void };

function SessionsConfirmation({ subject, machines, preview, answer }: SessionsProps) {
  const names = useNames();
  const sessions = preview.ok ? preview.sessions : null;
  const members = (sessions ?? []).flatMap((session) => session.processes ?? []);
  const [unticked, setUnticked] = useState(() =>
    asTree(members.filter(({ doubt }) => doubt)).flatMap(({ process, parent }) => (parent ? [] : process)),
  );
  const spared = withDescendants(members, unticked);
  const despiteDoubt = members.filter((member) => member.doubt && !spared.has(member)).map(identityOf);
  const choice = {
    ...(spared.size > 0 && { spare: [...spared].map(identityOf) }),
    ...(despiteDoubt.length > 0 && { despiteDoubt }),
  };
  const sleepable = subject.kind === "project" ? [] : (sessions ?? []).filter(isOursToSleep);

  return (
    <Confirmation
      {...headingsOf(subject)}
      summary={`${describeMemory(sessions, [...spared])} ${describeNodes(subject, sessions, names)}`}
      cautions={cautionsFor(sessions ?? [], [...spared], names)}
      choice={choice}
      answer={answer}
    >
      <OnMachines machines={machines} />
      {sleepable.length > 0 && (
        <SleepOffer
          sessions={sleepable}
          sparing={[...spared].some(({ doubt }) => !doubt)}
          onSleep={(force) => answer({ sleep: force ? "forced" : "asked" })}
        />
      )}
      {subject.kind === "session" && sessions?.[0] && (
        <AgentTurn agent={sessions[0].agent} turn={sessions[0].turn} />
      )}
      {subject.kind === "session" ? (
        <EndingProcesses processes={members.filter((member) => !isOptional(member))} />
      ) : (
        <EndingSessions sessions={sessions ?? []} nodes={subject.kind === "project" ? subject.nodes : []} />
      )}
      <LeftTreeList sessions={sessions ?? []} spared={spared} unticked={unticked} onChange={setUnticked} />
      {!preview.ok && (
        <Message tone="warning" title="Could not see what is running" details={[preview.reason]} />
      )}
    </Confirmation>
  );
}

/** Two machines can hold sessions of one name, so a confirmation says where, unless it is all here. */
function OnMachines({ machines }: { machines: string[] }) {
  const supervisor = useSupervisor();
  if (!machines.some(isRemote)) return null;
  const names = [...new Set(machines)].map((machine) => supervisor.nameOfMachine(machine));
  return (
    <p className="on-machine">
      <Server /> On {new Intl.ListFormat("en").format(names)}
    </p>
  );
}

function describeSleep(sessions: Session[]): string {
  const [only] = sessions;
  if (only && sessions.length === 1) {
    if (only.sleepRefusal) return `Forcing it could lose work. ${only.sleepRefusal}`;
    const kept = only.agent ? "conversation" : "folder";
    return `It gives back the same memory, and keeps its node, screen and ${kept}.`;
  }
  const refusing = sessions.filter(({ sleepRefusal }) => sleepRefusal).length;
  const rest = refusing > 0 ? ` ${refusing} would lose work, and will stay awake.` : "";
  return `They keep their nodes, screens and conversations.${rest}`;
}

type Props = { sessions: Session[]; sparing: boolean; onSleep(force: boolean): void };

/** The first choice of the End dialog. */
function SleepOffer({ sessions, sparing, onSleep }: Props) {
  const force = sessions.length === 1 && Boolean(sessions[0]?.sleepRefusal);
  return (
    <div className="sleep-offer row" data-force={force}>
      <Moon />
      <p>
        <strong>Sleep instead</strong>
        {describeSleep(sessions)}
      </p>
      <Button
        look={force ? "" : "primary"}
        disabled={sparing}
        title={sparing ? "A sleep ends every member, unticked ones too." : undefined}
        onClick={() => onSleep(force)}
      >
        {force ? "Force sleep" : "Sleep"}
      </Button>
    </div>
  );
}
