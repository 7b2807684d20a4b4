import { useSshQuestions, useSupervisor } from "../../supervisor/context.ts";
import { Button } from "../../ui/Button.tsx";
import { PrintedText } from "./PrintedText.tsx";

/** What logins have stopped at. They take no answer, so they leave the keyboard where it is. */
export function LoginNotices() {
  const supervisor = useSupervisor();
  const notices = useSshQuestions((all) => all).filter(({ kind }) => kind === "notice");
  return notices.map(({ id, machine, prompt }) => (
    <div key={id} className="message">
      <div className="message-body">
        <p className="message-title">The login to {machine} is waiting</p>
        <PrintedText text={prompt} />
      </div>
      <Button onClick={() => supervisor.call("machine.answerSsh", { questionId: id, answer: null })}>
        Cancel
      </Button>
    </div>
  ));
}
