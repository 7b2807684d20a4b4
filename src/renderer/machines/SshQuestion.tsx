import { Dialog } from "radix-ui";
import { type SyntheticEvent, useRef, useState } from "react";
import type { Question } from "../../protocol/machines.ts";
import { call } from "../connection/connection.ts";
import { Message } from "../ui/Message.tsx";
import { useSshQuestions } from "./questions.ts";
import "./machines.css";

const SUMMARIES: Record<Question["kind"], string> = {
  secret: "Your answer goes to ssh, and is stored nowhere.",
  confirm: "Go on only if this is what you expect.",
  notice: "This goes away by itself once that is done.",
};

/** Every window shows it, and the first answer counts. */
export function SshQuestion() {
  const question = useSshQuestions(({ all }) => all.find(({ kind }) => kind !== "notice") ?? all[0]);
  return question && <QuestionDialog key={question.id} question={question} />;
}

function QuestionDialog({ question: { id, machine, kind, prompt } }: { question: Question }) {
  const [opener] = useState(document.activeElement);
  const [failure, setFailure] = useState<string | null>(null);
  const secret = useRef<HTMLInputElement>(null);
  const answeredHere = useRef(false);
  const interruptsTyping = opener?.closest(".terminal-host") != null;

  async function answer(text: string | null) {
    if (answeredHere.current) return;
    answeredHere.current = true;
    const reply = await call("question.answer", { questionId: id, answer: text });
    if (reply.ok) return;
    answeredHere.current = false;
    setFailure(reply.reason);
  }

  function onSubmit(event: SyntheticEvent) {
    event.preventDefault();
    void answer(secret.current?.value ?? "yes");
  }

  // Keys that were meant for a terminal must not be sent to a machine as a password.
  function onOpenAutoFocus(event: Event) {
    if (!interruptsTyping) return;
    event.preventDefault();
    if (event.target instanceof HTMLElement) event.target.focus();
  }

  // Nor may the rest of a password land in a terminal, when ssh stops waiting for it.
  function onCloseAutoFocus(event: Event) {
    event.preventDefault();
    const isNextAsked = useSshQuestions.getState().all.length > 0;
    if (answeredHere.current && !isNextAsked && opener instanceof HTMLElement) opener.focus();
  }

  return (
    <Dialog.Root open onOpenChange={() => answer(null)}>
      <Dialog.Portal>
        <Dialog.Overlay className="scrim" />
        <Dialog.Content
          className="floating dialog ssh-question"
          onOpenAutoFocus={onOpenAutoFocus}
          onCloseAutoFocus={onCloseAutoFocus}
          onInteractOutside={(event) => event.preventDefault()}
        >
          <div>
            <Dialog.Title className="dialog-title">Log in to {machine}</Dialog.Title>
            <Dialog.Description className="muted">{SUMMARIES[kind]}</Dialog.Description>
          </div>
          <form className="project-form" onSubmit={onSubmit}>
            <p id={`prompt-${id}`} className="command-box command">
              {prompt}
            </p>
            {kind === "secret" && (
              <label className="field">
                Answer
                <input
                  ref={secret}
                  className="text-field"
                  type="password"
                  autoComplete="off"
                  aria-describedby={`prompt-${id}`}
                />
              </label>
            )}
            {failure !== null && <Message tone="failure" title={failure} />}
            <div className="dialog-actions">
              <Dialog.Close className="button">Cancel</Dialog.Close>
              {kind !== "notice" && (
                <button type="submit" className="button primary">
                  {kind === "confirm" ? "Yes, continue" : "Continue"}
                </button>
              )}
            </div>
          </form>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
