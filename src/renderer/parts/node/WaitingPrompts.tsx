import { ArrowUpToLine, CircleAlert, Clock, Pencil, X } from "lucide-react";
import { useStore } from "zustand";
import { useShallow } from "zustand/react/shallow";
import type { WaitingPrompt } from "../../../protocol/prompts.ts";
import { editPrompt } from "../../actions/prompts.ts";
import { useMayChange } from "../../supervisor/context.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { useScope } from "../../window/context.tsx";
import "./prompts.css";

const MOST_SHOWN = 50;

/** One that goes straight in has no reason, and is not shown: each change here resizes the terminal. */
export function WaitingPrompts({ nodeId }: { nodeId: string }) {
  const prompts = useStore(
    useScope().supervisor.prompts,
    useShallow((all) => all.filter((prompt) => prompt.nodeId === nodeId && prompt.reason !== null)),
  );
  if (prompts.length === 0) return null;
  return (
    <ul className="waiting-prompts nodrag nowheel" aria-label="Waiting prompts">
      {prompts.slice(0, MOST_SHOWN).map((prompt, index) => (
        <Row key={prompt.id} prompt={prompt} isFirst={index === 0} />
      ))}
      {prompts.length > MOST_SHOWN && <li className="caption">And {prompts.length - MOST_SHOWN} more.</li>}
    </ul>
  );
}

function Row({ prompt, isFirst }: { prompt: WaitingPrompt; isFirst: boolean }) {
  const scope = useScope();
  const { id, nodeId, state, excerpt, reason, place } = prompt;
  const isWriting = useStore(scope.supervisor.compositions, (all) => Boolean(all[nodeId]?.text));
  const mayChange = useMayChange();
  const hasFailed = state === "failed";
  // The second click of a double one would land on the row that has moved up.
  const cancel = ({ detail }: { detail: number }) =>
    detail < 2 && scope.callOrReport("Could not cancel the prompt", "prompt.cancel", { id });
  const putFirst = ({ detail }: { detail: number }) =>
    detail < 2 && scope.callOrReport("Could not move the prompt", "prompt.first", { id });
  return (
    <li className="row" data-failed={hasFailed}>
      {hasFailed ? <CircleAlert /> : <Clock className="muted" />}
      <div className="waiting-text">
        <p className="truncate" title={excerpt}>
          {excerpt}
        </p>
        {(isFirst || hasFailed) && (
          <p className="caption">{hasFailed ? `Not delivered. ${reason}` : reason}</p>
        )}
      </div>
      {mayChange && (
        <>
          {hasFailed && (
            <Button
              look="small"
              onRun={() => scope.callOrReport("Could not retry the prompt", "prompt.retry", { id })}
            >
              Retry
            </Button>
          )}
          {!hasFailed && (!isFirst || (place ?? 1) > 1) && (
            <IconButton icon={ArrowUpToLine} label="Send this prompt first" onClick={putFirst} />
          )}
          <IconButton
            icon={Pencil}
            label="Edit this prompt"
            disabled={isWriting}
            onRun={() => editPrompt(scope, prompt)}
          />
          <IconButton icon={X} label="Cancel this prompt" onClick={cancel} />
        </>
      )}
    </li>
  );
}
