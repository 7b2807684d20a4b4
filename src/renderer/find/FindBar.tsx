import { ChevronDown, ChevronUp } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef } from "react";
import { LIMITS } from "../../protocol/limits.ts";
import { IconButton } from "../ui/IconButton.tsx";
import { focusTerminal } from "../workspace/navigation.ts";
import { closeFind, useFinding } from "./finding.ts";
import { useMatches } from "./use-matches.ts";
import "./find.css";

export function FindBar({ nodeId }: { nodeId: string }) {
  const { text, asked } = useFinding();
  const { reply, count, nth, step } = useMatches(nodeId, text);
  const field = useRef<HTMLInputElement>(null);

  useEffect(() => {
    field.current?.focus({ preventScroll: true });
    field.current?.select();
  }, [asked]);

  function close() {
    closeFind(nodeId);
    focusTerminal(nodeId);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && event.target === field.current) step(event.shiftKey ? -1 : 1);
  }

  const outcome = reply?.ok ? (count === 0 ? "No match" : `${nth} of ${count}`) : reply?.reason;
  return (
    <search className="find-bar" onKeyDown={onKeyDown}>
      <input
        ref={field}
        className="text-field inline"
        aria-label="Find in terminal"
        placeholder="Find"
        spellCheck={false}
        maxLength={LIMITS.titleLength}
        value={text}
        onChange={({ target }) => useFinding.setState({ text: target.value })}
      />
      <span className="figure muted truncate" role="status" title={outcome}>
        {outcome}
      </span>
      <IconButton icon={ChevronUp} label="Older match" disabled={count === 0} onClick={() => step(1)} />
      <IconButton icon={ChevronDown} label="Newer match" disabled={count === 0} onClick={() => step(-1)} />
      <button type="button" className="button small" onClick={close}>
        Done
      </button>
    </search>
  );
}
