import { ChevronDown, ChevronUp } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { useStore } from "zustand";
import { LIMITS } from "../../../protocol/limits.ts";
import type { ReplyOf } from "../../../protocol/operations.ts";
import { closeFind } from "../../actions/nodes.ts";
import { useSupervisor } from "../../supervisor/context.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { TextField } from "../../ui/controls.tsx";
import { useLatest } from "../../ui/use-latest.ts";
import { useScope } from "../../window/context.tsx";
import "./find.css";

const TYPING_PAUSE_MS = 120;

export function FindBar({ nodeId }: { nodeId: string }) {
  const scope = useScope();
  const { text, asked } = useStore(scope.finding);
  const { reply, count, nth, step } = useMatches(nodeId, text);
  const field = useRef<HTMLInputElement>(null);

  useEffect(() => {
    field.current?.focus({ preventScroll: true });
    field.current?.select();
  }, [asked]);

  function close() {
    closeFind(scope, nodeId);
    scope.navigation.focusTerminal(nodeId);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && event.target === field.current) step(event.shiftKey ? -1 : 1);
  }

  const outcome = reply?.ok ? (count === 0 ? "No match" : `${nth} of ${count}`) : reply?.reason;
  return (
    <search className="find-bar" onKeyDown={onKeyDown}>
      <TextField
        ref={field}
        className="inline"
        aria-label="Find in terminal"
        placeholder="Find"
        maxLength={LIMITS.titleLength}
        value={text}
        onChange={(typed) => scope.finding.setState({ text: typed })}
      />
      <span className="figure muted truncate" role="status" title={outcome}>
        {outcome}
      </span>
      <IconButton icon={ChevronUp} label="Older match" disabled={count === 0} onClick={() => step(1)} />
      <IconButton icon={ChevronDown} label="Newer match" disabled={count === 0} onClick={() => step(-1)} />
      <Button look="small" onClick={close}>
        Done
      </Button>
    </search>
  );
}

/** Keeps a terminal scrolled to the match that is wanted, and returns it to its prompt at the end. */
function useMatches(nodeId: string, text: string) {
  const supervisor = useSupervisor();
  const [wanted, setWanted] = useState({ text, nth: 1 });
  const [reply, setReply] = useState<ReplyOf<"node.find"> | null>(null);
  const latest = useLatest();
  if (wanted.text !== text) setWanted({ text, nth: 1 });

  useEffect(() => {
    const stale = latest.begin();
    async function search() {
      const answer = !stale.aborted && (await supervisor.call("node.find", { nodeId, ...wanted }));
      if (answer && !stale.aborted) setReply(wanted.text === "" ? null : answer);
    }
    const timer = setTimeout(() => supervisor.finds.add(search), wanted.nth === 1 ? TYPING_PAUSE_MS : 0);
    return () => clearTimeout(timer);
  }, [supervisor, latest, nodeId, wanted]);

  useEffect(
    () => () => void supervisor.finds.add(() => supervisor.call("node.find", { nodeId, text: "", nth: 1 })),
    [supervisor, nodeId],
  );

  const count = reply?.ok ? reply.count : 0;
  const nth = Math.min(wanted.nth, count);
  const step = (by: 1 | -1) => setWanted({ text, nth: nth + by > count ? 1 : Math.max(1, nth + by) });
  return { reply, count, nth, step };
}
