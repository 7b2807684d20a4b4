import { Message } from "../ui/Message.tsx";
import { useWorkspace, welcome } from "./workspace.ts";

export function WelcomeFailure() {
  const reason = useWorkspace((workspace) => workspace.welcomeFailure);
  if (reason === null) return null;
  return (
    <Message tone="failure" title="Could not start the first terminal" details={[reason]}>
      <button type="button" className="button" onClick={welcome}>
        Try again
      </button>
    </Message>
  );
}
