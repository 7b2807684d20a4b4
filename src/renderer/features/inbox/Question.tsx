import { useEffect, useRef, useState } from "react";
import type { SessionRef } from "../../../protocol/names.ts";
import type { Reply } from "../../../protocol/reply.ts";
import { useIsViewer } from "../../supervisor/context.ts";
import { Button, usePending } from "../../ui/Button.tsx";
import { reportOnFailure } from "../../ui/Message.tsx";
import { useCommand, useScope, useShortcutOf } from "../../window/context.tsx";

type Props = {
  session: SessionRef;
  question: string;
  questionId: string;
  asksPermission: boolean;
  options: string[];
  isUnreachable: boolean;
  onAnswered(): void;
};

/** A key or a click that comes sooner was meant for whatever stood there before. */
const READING_MS = 700;

/** These would hide a part of a command, or turn it around. */
const UNSEEN = /[^\P{Cc}\n\t]|[\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]/gu;

/** Whether the element that gets the ref has been on screen for a moment, since the last `round`. */
function useHasBeenSeen(round: number) {
  const ref = useRef<HTMLDivElement>(null);
  const [seenIn, setSeenIn] = useState<number | null>(null);
  useEffect(() => {
    let timer: number | undefined;
    const observer = new IntersectionObserver((entries) => {
      clearTimeout(timer);
      if (entries.at(-1)?.isIntersecting) timer = window.setTimeout(setSeenIn, READING_MS, round);
      else setSeenIn(null);
    });
    if (ref.current) observer.observe(ref.current);
    return () => {
      observer.disconnect();
      clearTimeout(timer);
    };
  }, [round]);
  return [ref, seenIn === round] as const;
}

const Asked = ({ text }: { text: string }) => (
  <pre className="well command command-box">{text.replace(UNSEEN, "�")}</pre>
);

/** One asking. It is never cut short. */
export function Question(props: Props) {
  if (!useIsViewer()) return <OpenQuestion {...props} />;
  return (
    <section className="question column" aria-label="Question">
      <Asked text={props.question} />
      <p className="muted">You are a viewer here, so only its owner can answer.</p>
    </section>
  );
}

/** It can be answered only while its end is in view. */
function OpenQuestion({
  session,
  question,
  questionId,
  asksPermission,
  options,
  isUnreachable,
  onAnswered,
}: Props) {
  const shortcutOf = useShortcutOf();
  const { call, toasts } = useScope();
  const [round, setRound] = useState(0);
  const [end, hasBeenSeen] = useHasBeenSeen(round);
  const [pending, run] = usePending();
  const disabled = pending || !hasBeenSeen || isUnreachable;

  const give = (done: string, send: () => Promise<Reply>) =>
    run(async () => {
      const reply = await send();
      toasts.show(reply.ok ? { tone: "success", title: done } : reportOnFailure("Could not answer", reply));
      setRound(round + 1);
      onAnswered();
    });
  const answer = (answer: "allow" | "deny") => () =>
    give(answer === "allow" ? "Allowed once." : "Denied.", () =>
      call("turn.answer", { session, answer, questionId }),
    );
  // Until its end is in view, the same keys turn its pages.
  function turnPage() {
    const scroller = [".detail-body", ".inbox-detail"]
      .map((each) => end.current?.closest(each))
      .find((each) => each && each.scrollHeight > each.clientHeight);
    const rest =
      (end.current?.getBoundingClientRect().bottom ?? 0) - (scroller?.getBoundingClientRect().bottom ?? 0);
    if (scroller && rest > 0) scroller.scrollBy(0, Math.min(rest + 8, scroller.clientHeight * 0.8));
  }
  useCommand("allow", asksPermission && (disabled ? turnPage : answer("allow")));
  useCommand("deny", asksPermission && (disabled ? turnPage : answer("deny")));

  return (
    <section className="question column" aria-label="Question" aria-busy={pending}>
      <Asked text={question} />
      <div ref={end} className="question-answers row">
        {asksPermission && (
          <>
            <Button look="primary" title={shortcutOf("allow")} disabled={disabled} onClick={answer("allow")}>
              Allow once
            </Button>
            <Button title={shortcutOf("deny")} disabled={disabled} onClick={answer("deny")}>
              Deny
            </Button>
          </>
        )}
        {[...new Set(options)].map((option) => (
          <Button
            key={option}
            disabled={disabled}
            onClick={() =>
              give(`Chose “${option}”.`, () => call("turn.choose", { session, option, questionId }))
            }
          >
            {option}
          </Button>
        ))}
        {!asksPermission && options.length === 0 && (
          <p className="muted">This one can be answered only in its terminal.</p>
        )}
      </div>
    </section>
  );
}
