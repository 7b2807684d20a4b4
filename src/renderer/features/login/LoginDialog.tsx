import { type SyntheticEvent, useRef, useState } from "react";
import type { Question } from "../../../protocol/machines.ts";
import { useSshQuestions, useSupervisor } from "../../supervisor/context.ts";
import { Button } from "../../ui/Button.tsx";
import { TextField } from "../../ui/controls.tsx";
import { Message } from "../../ui/Message.tsx";
import { Modal } from "../../ui/Modal.tsx";
import { PrintedText } from "./PrintedText.tsx";

/** Every window shows it, and the first answer counts. */
export function LoginDialog() {
  const question = useSshQuestions((all) => all.find(({ kind }) => kind !== "notice"));
  return question && <SshPrompt key={question.id} question={question} />;
}

function SshPrompt({ question: { id, machine, kind, prompt } }: { question: Question }) {
  const supervisor = useSupervisor();
  // Keys that were meant for a terminal must not be sent to a machine as a password.
  const [interruptsTyping] = useState(() => document.activeElement?.closest(".terminal-host") != null);
  const [failure, setFailure] = useState<string | null>(null);
  const secret = useRef<HTMLInputElement>(null);
  const answeredHere = useRef(false);

  async function answer(text: string | null) {
    if (answeredHere.current) return;
    answeredHere.current = true;
    const reply = await supervisor.call("machine.answerSsh", { questionId: id, answer: text });
    if (reply.ok) return;
    answeredHere.current = false;
    setFailure(reply.reason);
  }

  function onSubmit(event: SyntheticEvent) {
    event.preventDefault();
    void answer(secret.current?.value ?? "yes");
  }

  // The rest of a password must not land in a terminal, when ssh stops waiting for it.
  function afterClose(returnFocus: () => void) {
    const isNextAsked = supervisor.sshQuestions.getState().some(({ kind }) => kind !== "notice");
    if (answeredHere.current && !isNextAsked) returnFocus();
  }

  return (
    <Modal
      kind="prompt"
      title={`Log in to ${machine}`}
      summary={
        kind === "secret"
          ? "Your answer goes to ssh, and is stored nowhere."
          : "Go on only if this is what you expect."
      }
      startsOnFrame={interruptsTyping}
      onClose={() => answer(null)}
      afterClose={afterClose}
    >
      <form className="form" onSubmit={onSubmit}>
        <PrintedText id={`prompt-${id}`} text={prompt} />
        {kind === "secret" && (
          <TextField
            label="Answer"
            ref={secret}
            type="password"
            autoComplete="off"
            aria-describedby={`prompt-${id}`}
          />
        )}
        {failure !== null && <Message tone="failure" title={failure} />}
        <div className="dialog-actions row">
          <Button onClick={() => answer(null)}>Cancel</Button>
          <Button type="submit" look="primary">
            {kind === "confirm" ? "Yes, continue" : "Continue"}
          </Button>
        </div>
      </form>
    </Modal>
  );
}
