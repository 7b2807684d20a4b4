import { useRef } from "react";
import { useStore } from "zustand";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { markRead } from "../../actions/nodes.ts";
import { compose, sendComposition, takeComposition } from "../../actions/prompts.ts";
import { Attach, useIsAttaching } from "../../parts/Attach.tsx";
import { addPath } from "../../parts/given-files.ts";
import { useIsAway } from "../../supervisor/context.ts";
import type { Status } from "../../supervisor/status.ts";
import { Button } from "../../ui/Button.tsx";
import { PromptField } from "../../ui/controls.tsx";
import { useScope } from "../../window/context.tsx";

/** It holds the same text as the field under that node's terminal. */
export function ReplyField({ node, status }: { node: CanvasNode; status: Status }) {
  const scope = useScope();
  const { text = "", edits, failure } = useStore(scope.supervisor.compositions, (all) => all[node.id]) ?? {};
  const field = useRef<HTMLTextAreaElement>(null);
  const [isAttaching, isAway] = [useIsAttaching(node.id), useIsAway()];
  const canSend = !isAttaching && !isAway && text.trim() !== "";

  function send() {
    if (!canSend) return;
    void markRead(scope, status);
    void sendComposition(scope, node);
  }

  return (
    <div className="detail-reply">
      <div className="row">
        <PromptField
          ref={field}
          data-first
          aria-label={`Reply to ${node.title}`}
          placeholder={status.turn === "needs-you" ? "A prompt for after its question" : "Reply"}
          value={text}
          onChange={(typed) =>
            typed
              ? compose(scope, node.id, { text: typed, isForShell: false })
              : takeComposition(scope, node.id)
          }
          onSend={send}
        />
        <Attach
          field={field}
          machine={node.session.machine}
          nodeId={node.id}
          onPath={(path) => addPath(scope, node.id, path)}
        />
        <Button look="primary" disabled={!canSend} onClick={send}>
          {edits ? "Save" : "Send"}
        </Button>
      </div>
      {failure && (
        <p className="caption composer-failure" role="alert">
          {failure}
        </p>
      )}
    </div>
  );
}
