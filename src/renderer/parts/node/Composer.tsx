import { X } from "lucide-react";
import { type KeyboardEvent, useLayoutEffect, useRef } from "react";
import { useStore } from "zustand";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { compose, editAsShell, submitComposition, takeComposition } from "../../actions/prompts.ts";
import type { Composition } from "../../supervisor/supervisor.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { useScope } from "../../window/context.tsx";
import { Attach, useIsAttaching } from "../Attach.tsx";
import { addPath } from "../given-files.ts";
import "./prompts.css";

const MOST_ROWS = 5;

export function Composer({ node }: { node: CanvasNode }) {
  const composition = useStore(useScope().supervisor.compositions, (all) => all[node.id]);
  return composition && <Field key={String(composition.edits)} node={node} composition={composition} />;
}

function Field({
  node,
  composition: { text, edits, isForShell, failure },
}: {
  node: CanvasNode;
  composition: Composition;
}) {
  const scope = useScope();
  const field = useRef<HTMLTextAreaElement>(null);
  const isAttaching = useIsAttaching(node.id);

  // It also mounts when its node is panned back into view, and must not take another's keys then.
  useLayoutEffect(() => {
    if (!field.current || scope.selection.getState().currentId !== node.id) return;
    field.current.focus({ preventScroll: true });
    field.current.selectionStart = field.current.value.length;
  }, [scope, node.id]);

  function discard() {
    takeComposition(scope, node.id);
    scope.navigation.focusTerminal(node.id);
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Enter" && !event.shiftKey) void (isAttaching || submitComposition(scope, node));
    else if (event.key === "Escape" && (!text || edits)) discard();
    else if (!editAsShell(scope, node.id, event)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <div className="composer nodrag nowheel">
      <div className="row">
        <textarea
          ref={field}
          className="text-field"
          aria-label={isForShell ? `Typed ahead for ${node.title}` : `Prompt for ${node.title}`}
          placeholder="Enter sends it, and Shift+Enter begins a new line"
          rows={Math.min(MOST_ROWS, text.split("\n", MOST_ROWS).length)}
          spellCheck={false}
          value={text}
          onChange={({ target }) => compose(scope, node.id, { text: target.value })}
          onKeyDown={onKeyDown}
        />
        <Attach
          field={field}
          machine={node.session.machine}
          nodeId={node.id}
          onPath={(path) => addPath(scope, node.id, path)}
        />
        {!isForShell && (
          <Button
            look="primary"
            disabled={!text.trim() || isAttaching}
            onClick={() => submitComposition(scope, node)}
          >
            {edits ? "Save" : "Send"}
          </Button>
        )}
        <IconButton
          icon={X}
          label={edits ? "Leave the prompt as it was" : "Discard this text"}
          onClick={discard}
        />
      </div>
      {failure && (
        <p className="caption composer-failure" role="alert">
          {failure}
        </p>
      )}
    </div>
  );
}
