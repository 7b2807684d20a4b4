import { useEffect } from "react";
import { Button } from "../../ui/Button.tsx";
import { Message } from "../../ui/Message.tsx";
import { useScope } from "../../window/context.tsx";

/** Nobody types this by habit at a prompt, so it cannot be pressed without having read the notice. */
export const isResumeKey = ({ key, ctrlKey }: Pick<KeyboardEvent, "key" | "ctrlKey">) =>
  key === "Enter" && ctrlKey;

export function GapNotice({ onResume }: { onResume(): void }) {
  return (
    <Message
      tone="failure"
      title="Some of your typing may not have arrived"
      details={["Nothing after it was sent. Check the line, then press Ctrl+Enter to type again."]}
    >
      <Button onClick={onResume}>Type again</Button>
    </Message>
  );
}

const wouldType = ({ key }: KeyboardEvent) => key.length === 1 || key === "Enter" || key === "Backspace";

/** A terminal that is away takes the keyboard again when it comes back, which may be in the middle of a line. */
export function useMissedKeys(nodeId: string, run: string, isAway: boolean): void {
  const { supervisor, selection } = useScope();
  useEffect(() => {
    if (!isAway) return;
    function onKeyDown(event: KeyboardEvent) {
      if (event.target === document.body && selection.getState().currentId === nodeId && wouldType(event))
        supervisor.gaps.setState({ [run]: true });
    }
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, [supervisor, selection, nodeId, run, isAway]);
}
