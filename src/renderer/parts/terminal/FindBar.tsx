import { ChevronDown, ChevronUp } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { useStore } from "zustand";
import { LIMITS } from "../../../protocol/limits.ts";
import type { Reply } from "../../../protocol/reply.ts";
import { closeFind } from "../../actions/nodes.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { TextField } from "../../ui/controls.tsx";
import { useScope } from "../../window/context.tsx";
import type { History } from "./history/history.ts";
import "./find.css";

const TYPING_PAUSE_MS = 120;

export function FindBar({ nodeId, history }: { nodeId: string; history: History }) {
  const scope = useScope();
  const { text, asked } = useStore(scope.finding);
  const { reply, count, nth, step } = useMatches(history, text);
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
function useMatches(history: History, text: string) {
  const [wanted, setWanted] = useState({ text, nth: 1 });
  const [reply, setReply] = useState<Reply<{ count: number }> | null>(null);
  if (wanted.text !== text) setWanted({ text, nth: 1 });

  useEffect(() => {
    let isStale = false;
    async function search() {
      if (wanted.text === "") history.close();
      const answer = wanted.text === "" ? null : await history.find(wanted.text, wanted.nth);
      if (!isStale) setReply(answer);
    }
    const timer = setTimeout(search, wanted.nth === 1 ? TYPING_PAUSE_MS : 0);
    return () => {
      isStale = true;
      clearTimeout(timer);
    };
  }, [history, wanted]);

  useEffect(() => () => history.close(), [history]);

  const count = reply?.ok ? reply.count : 0;
  const nth = Math.min(wanted.nth, count);
  const step = (by: 1 | -1) => setWanted({ text, nth: nth + by > count ? 1 : Math.max(1, nth + by) });
  return { reply, count, nth, step };
}
