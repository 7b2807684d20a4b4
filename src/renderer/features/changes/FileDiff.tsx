import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { type ChangeData, Diff, getChangeKey, parseDiff, type RenderGutter } from "react-diff-view";
import "react-diff-view/style/index.css";
import type { ReplyOf } from "../../../protocol/operations.ts";
import { useSupervisor } from "../../supervisor/context.ts";
import { Button } from "../../ui/Button.tsx";
import { PromptField } from "../../ui/controls.tsx";
import { FailureMessage } from "../../ui/Message.tsx";
import type { Comments, Source } from "./comments.ts";

const lineOf = (change: ChangeData) => (change.type === "normal" ? change.newLineNumber : change.lineNumber);

const SIGNS = { insert: "+", delete: "−", normal: " " };

/** Read again with each new list of the files. */
function usePatch({ machine, folder, from, file }: Source) {
  const { call, screenReads } = useSupervisor();
  const [reply, setReply] = useState<ReplyOf<"changes.patch"> | null>(null);
  useEffect(() => {
    let isWanted = true;
    const paths = file.oldPath ? [file.oldPath, file.path] : [file.path];
    void screenReads.add(async () => {
      const read = isWanted && (await call("changes.patch", { machine, folder, from, paths }));
      if (read && isWanted) setReply(read);
    });
    return () => {
      isWanted = false;
    };
  }, [call, screenReads, machine, folder, from, file]);
  return reply;
}

/** Tab reaches one line of each file, and the arrows the others. */
function stepLines(event: KeyboardEvent<HTMLElement>) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const lines = [...event.currentTarget.querySelectorAll<HTMLElement>(".line-button")];
  const at = lines.indexOf(event.target as HTMLElement);
  if (!step || at < 0) return;
  event.preventDefault();
  lines[at + step]?.focus();
}

export default function FileDiff({ source, comments }: { source: Source; comments: Comments }) {
  const { path } = source.file;
  const reply = usePatch(source);
  const patch = reply?.ok ? reply.patch : null;
  const hunks = useMemo(() => (patch ? parseDiff(patch).flatMap((file) => file.hunks) : []), [patch]);
  const begin = useRef(comments.begin);
  begin.current = comments.begin;

  const renderGutter: RenderGutter = useCallback(
    ({ change, side }) => {
      if (side === "old")
        return change.type === "insert"
          ? null
          : change.type === "normal"
            ? change.oldLineNumber
            : change.lineNumber;
      const [line, isRemoved] = [lineOf(change), change.type === "delete"];
      return (
        <button
          type="button"
          className="line-button"
          tabIndex={change === hunks[0]?.changes[0] ? 0 : -1}
          aria-label={`Comment on ${isRemoved ? "the removed line" : "line"} ${line} of ${path}`}
          onClick={() =>
            begin.current({ path, key: getChangeKey(change), line, isRemoved, code: change.content })
          }
        >
          {!isRemoved && line} {SIGNS[change.type]}
        </button>
      );
    },
    [path, hunks],
  );

  if (!reply) return <p className="list-remark">Reading…</p>;
  if (!reply.ok) return <FailureMessage title="Could not read it" reply={reply} />;
  if (hunks.length === 0)
    return (
      <p className="list-remark">
        {patch === null ? "Not drawn. Its diff is too large." : "None of its lines changed."}
      </p>
    );

  const widgets: Record<string, ReactNode[]> = {};
  const add = (key: string, widget: ReactNode) =>
    Object.assign(widgets, { [key]: [...(widgets[key] ?? []), widget] });
  for (const { id, spot, text, isQueued } of comments.sent)
    if (spot.path === path)
      add(
        spot.key,
        <p key={id} className="comment" role="status">
          <span className="chip success">{isQueued ? "Queued" : "Sent"}</span> {text}
        </p>,
      );
  if (comments.draft?.spot.path === path)
    add(comments.draft.spot.key, <CommentField key="draft" comments={comments} />);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys come from its buttons
    <div onKeyDown={stepLines}>
      <Diff
        viewType="unified"
        diffType="modify"
        hunks={hunks}
        widgets={widgets}
        renderGutter={renderGutter}
      />
    </div>
  );
}

function CommentField({ comments: { draft, pending, write, send, discard } }: { comments: Comments }) {
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    const line = field.current
      ?.closest("tr")
      ?.previousElementSibling?.querySelector<HTMLElement>(".line-button");
    field.current?.focus();
    return () => {
      if (!document.activeElement?.matches("button, textarea")) line?.focus({ preventScroll: true });
    };
  }, []);
  return (
    <div className="comment column">
      <PromptField
        ref={field}
        aria-label="Comment"
        placeholder="It goes to the agent as a prompt, with this line"
        readOnly={pending}
        value={draft?.text ?? ""}
        onChange={write}
        onSend={send}
      />
      <div className="row">
        <Button look="primary" disabled={pending || !draft?.text.trim()} onClick={send}>
          {pending ? "Sending…" : "Send"}
        </Button>
        <Button disabled={pending} onClick={discard}>
          Discard
        </Button>
        {draft?.remark && <p role="alert">{draft.remark}</p>}
      </div>
    </div>
  );
}
