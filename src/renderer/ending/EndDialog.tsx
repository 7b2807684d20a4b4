import { AlertDialog } from "radix-ui";
import { useState } from "react";
import { Message } from "../ui/Message.tsx";
import { EndingList } from "./EndingList.tsx";
import { type Question, useQuestion } from "./flow.ts";
import { cautionsFor, describeMemory, describeNodes } from "./wording.ts";

export function EndDialog() {
  const question = useQuestion((state) => state.question);
  return question && <Confirmation question={question} />;
}

function Confirmation({ question: { subject, preview, answer } }: { question: Question }) {
  // Radix returns the focus to a trigger, and this dialog has none.
  const [opener] = useState(document.activeElement);
  const sessions = preview.ok ? preview.sessions : null;
  const isProject = subject.kind === "project";

  return (
    <AlertDialog.Root open onOpenChange={() => answer(false)}>
      <AlertDialog.Portal>
        <AlertDialog.Overlay className="scrim" />
        <AlertDialog.Content
          className="floating dialog"
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
        >
          <div>
            <AlertDialog.Title className="dialog-title">
              {isProject ? "Delete" : "End"} “{subject.name}”?
            </AlertDialog.Title>
            <AlertDialog.Description className="ending-summary">
              {describeMemory(sessions)} {describeNodes(subject, sessions)}
            </AlertDialog.Description>
          </div>
          {sessions && <EndingList sessions={sessions} by={isProject ? "session" : "process"} />}
          {!preview.ok && (
            <Message tone="warning" title="Could not see what is running" details={[preview.reason]} />
          )}
          {cautionsFor(sessions ?? []).map((caution) => (
            <Message key={caution} tone="warning" title={caution} />
          ))}
          <div className="dialog-actions">
            <AlertDialog.Cancel className="button">Cancel</AlertDialog.Cancel>
            <button type="button" className="button destructive" onClick={() => answer(true)}>
              {isProject ? "Delete project" : "End session"}
            </button>
          </div>
        </AlertDialog.Content>
      </AlertDialog.Portal>
    </AlertDialog.Root>
  );
}
