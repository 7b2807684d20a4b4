import { ArrowLeft } from "lucide-react";
import { lazy, Suspense, useEffect, useState } from "react";
import type { ReplyOf } from "../../../protocol/operations.ts";
import { joinFacts, MemoryFigure } from "../../parts/figures.tsx";
import { CrashNotice } from "../../parts/node/CrashNotice.tsx";
import { WaitingPrompts } from "../../parts/node/WaitingPrompts.tsx";
import { useIsAway, useIsViewer, useNames, useStatuses, useSupervisor } from "../../supervisor/context.ts";
import type { Status } from "../../supervisor/status.ts";
import { IconButton } from "../../ui/Button.tsx";
import { FailureMessage, Message, Warnings } from "../../ui/Message.tsx";
import { useLastSeen } from "../../window/reach.ts";
import { DetailActions } from "./DetailActions.tsx";
import { Facts, stateOf, useNodeOf } from "./InboxRow.tsx";
import { Question } from "./Question.tsx";
import { ReplyField } from "./ReplyField.tsx";

const Markdown = lazy(() => import("../../ui/Markdown.tsx"));

/** A row that an arrow only passes is not read. */
const DWELL_MS = 100;
const LINES_OF_SCREEN = 20;

/** Read again whenever its status says that there is something new. */
function useReading({ ref: session, nodeId, turn, gist, unread, unreachable }: Status, away: boolean) {
  const { call } = useSupervisor();
  const isCurrent = useStatuses(({ current }) => current);
  const [reading, setReading] = useState<ReplyOf<"turn.read"> | null>(null);
  const [asked, setAsked] = useState(0);
  useEffect(() => {
    if (away) return setReading(null);
    let isWanted = true;
    const timer = setTimeout(async () => {
      const reply = await call("turn.read", { session, nodeId, screen: true });
      if (isWanted) setReading(reply);
    }, DWELL_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [call, session.run, nodeId, turn, gist, unread?.at, unreachable, isCurrent, away, asked]);
  return { reading, readAgain: () => setAsked((count) => count + 1) };
}

function OutOfReach({ gist }: Pick<Status, "gist">) {
  const { relay } = useSupervisor();
  const lastSeen = useLastSeen();
  return (
    <>
      <Message
        tone="quiet"
        title={`${relay?.destination} is out of reach${lastSeen ? `, and was ${lastSeen}` : ""}.`}
        details={["Nothing can be read or answered until it is back."]}
      />
      {gist && <p className="muted">{gist}</p>}
    </>
  );
}

export function Detail({ status, onBack }: { status: Status; onBack(): void }) {
  const names = useNames();
  const node = useNodeOf(status);
  const [isViewer, away] = [useIsViewer(), useIsAway()];
  const { reading, readAgain } = useReading(status, away);
  const read = reading?.ok ? reading : null;
  const { question, questionId, reply, screen } = read ?? {};
  const isAsking = status.turn === "needs-you" && question && questionId;
  return (
    <>
      <header className="detail-header">
        <div className="row">
          <IconButton icon={ArrowLeft} className="detail-back" label="Back to the list" onClick={onBack} />
          <h2 className="detail-title">{names.short(status)}</h2>
        </div>
        {status.task && status.task !== status.title && <p className="detail-task muted">{status.task}</p>}
        <Facts status={status} />
        <p className="caption">
          {joinFacts(
            status.agent?.label ?? node?.conversation?.label,
            stateOf(status, isViewer),
            status.name,
          )}
          {!status.asleep && !away && (
            <>
              {" "}
              · <MemoryFigure bytes={status.memoryBytes} />
            </>
          )}
        </p>
        <DetailActions status={status} node={node} />
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div className="detail-body column" tabIndex={0}>
        {node && !away && <CrashNotice node={node} />}
        {away ? <OutOfReach gist={status.gist} /> : !reading && <p className="muted">Reading…</p>}
        <FailureMessage title="Could not read it" reply={reading} />
        {read && isAsking && (
          <Question
            key={questionId}
            {...read}
            {...{ question, questionId }}
            session={status.ref}
            isUnreachable={status.unreachable}
            onAnswered={readAgain}
          />
        )}
        <Warnings texts={read?.warnings ?? []} />
        {reply && (
          <section aria-label="Last reply">
            <h3 className="caption">Last reply</h3>
            <Suspense>
              <Markdown text={reply} />
            </Suspense>
          </section>
        )}
        {!reply && !isAsking && screen?.trim() && (
          <pre className="well command command-box">
            {screen.trimEnd().split("\n").slice(-LINES_OF_SCREEN).join("\n")}
          </pre>
        )}
      </div>
      {node && !away && <WaitingPrompts nodeId={node.id} />}
      {node && !isViewer && (status.agent || node.conversation) && <ReplyField node={node} status={status} />}
    </>
  );
}
