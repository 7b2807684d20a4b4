import { useState } from "react";
import type { ChangedFile } from "../../../protocol/changes.ts";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { newId } from "../../supervisor/ids.ts";
import { usePending } from "../../ui/Button.tsx";
import { useScope } from "../../window/context.tsx";

export type Source = { machine: string; folder: string; from: string; file: ChangedFile };

/** One line of a diff. `key` tells it from the others of its file. */
export type Spot = { path: string; key: string; line: number; isRemoved: boolean; code: string };

type Draft = { id: string; spot: Spot; text: string; remark: string | null };

const LONGEST_QUOTE = 400;

function promptFor({ spot: { path, line, isRemoved, code }, text }: Draft): string {
  const where = isRemoved
    ? `the line that you removed from ${path} (it was line ${line})`
    : `${path}, line ${line}`;
  return `A comment on ${where}:\n> ${code.slice(0, LONGEST_QUOTE)}\n\n${text}`;
}

export type Comments = ReturnType<typeof useComments>;

/** The one comment that is being written, and those that have become prompts. */
export function useComments({ id: nodeId, session }: CanvasNode) {
  const { call, supervisor } = useScope();
  const [draft, setDraft] = useState<Draft | null>(null);
  const [sent, setSent] = useState<(Draft & { isQueued: boolean })[]>([]);
  const [pending, run] = usePending();

  async function send(draft: Draft) {
    const { id } = draft;
    const reply = await call("prompt.send", { session, nodeId, id, text: promptFor(draft) });
    const isListed = supervisor.prompts.getState().some((prompt) => prompt.id === id);
    if (!reply.ok && !isListed) return setDraft((now) => now && { ...now, remark: reply.reason });
    setSent((all) => [...all, { ...draft, isQueued: !reply.ok || reply.queued }]);
    setDraft((now) => (now?.id === id ? null : now));
  }

  return {
    draft,
    sent,
    pending,
    /** What has been written moves along. */
    begin: (spot: Spot) => pending || setDraft({ id: newId(6), spot, text: draft?.text ?? "", remark: null }),
    write: (text: string) => draft && setDraft({ ...draft, id: newId(6), text, remark: null }),
    send: () => draft?.text.trim() && run(() => send(draft)),
    discard: () => setDraft(null),
    /** Closes the field if it is empty. False if there was none, so that nothing would be lost by leaving. */
    leave(): boolean {
      if (!draft || pending) return false;
      setDraft(draft.text.trim() ? { ...draft, remark: "Send or discard this comment first." } : null);
      return true;
    },
  };
}
