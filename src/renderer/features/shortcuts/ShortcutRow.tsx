import { RotateCcw } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { useStore } from "zustand";
import { SHORTCUT_NAMES, SHORTCUTS, type ShortcutName } from "../../../protocol/shortcuts.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { keysOf } from "../../window/accelerators.ts";
import { useScope, useShortcutOf } from "../../window/context.tsx";

const MODIFIER_KEYS = ["Control", "Alt", "AltGraph", "Shift", "Meta"];

/** Its keys are a button, after a click on which the next press becomes its shortcut. */
export function ShortcutRow({ name }: { name: ShortcutName }) {
  const { supervisor, shortcuts } = useScope();
  const chosen = useStore(supervisor.settings, (settings) => settings?.values.shortcuts) ?? {};
  const keys = useShortcutOf()(name);
  const [isListening, setListening] = useState(false);
  const [remark, setRemark] = useState<string | null>(null);
  const { label } = SHORTCUTS[name];

  /** Undefined gives it its usual keys again. */
  async function save(next: string | null | undefined) {
    setListening(false);
    const loser = SHORTCUT_NAMES.find((each) => next && each !== name && shortcuts.getState()[each] === next);
    const entries = Object.entries({
      ...chosen,
      ...(loser && loser in chosen && { [loser]: null }),
      [name]: next,
    });
    const value = Object.fromEntries(entries.filter(([, each]) => each !== undefined));
    const reply = await supervisor.call("profile.setSetting", { name: "shortcuts", value });
    setRemark(
      reply.ok
        ? loser
          ? `“${SHORTCUTS[loser].label}” had these keys, and has none now.`
          : null
        : `Not saved: ${reply.reason}`,
    );
  }

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    event.preventDefault();
    event.stopPropagation();
    const pressed = keysOf(event);
    if (pressed) void save(pressed);
    else if (event.key === "Backspace" || event.key === "Delete") void save(null);
    else if (event.key === "Escape" || event.key === "Tab") setListening(false);
    else if (!MODIFIER_KEYS.includes(event.key))
      setRemark("Hold Ctrl, Alt or ⌘ with it, or the terminal could not be typed in.");
  });
  useEffect(() => {
    if (!isListening) return;
    const stop = new AbortController();
    window.addEventListener("keydown", onKeyDown, { capture: true, signal: stop.signal });
    return () => stop.abort();
  }, [isListening]);

  return (
    <div>
      <dt title={name}>{label}</dt>
      <dd className="row">
        {name in chosen && (
          <IconButton icon={RotateCcw} label={`Reset ${label}`} onClick={() => save(undefined)} />
        )}
        <Button
          look="small quiet"
          aria-label={`${label}: ${isListening ? "Press keys…" : (keys ?? "Add keys")}`}
          aria-pressed={isListening}
          onClick={() => setListening(true)}
          onBlur={() => setListening(false)}
        >
          {isListening ? "Press keys…" : keys ? <kbd>{keys}</kbd> : <span className="muted">Add keys</span>}
        </Button>
      </dd>
      {remark && (
        <dd className="shortcut-remark caption">
          <span role="status">{remark}</span>
        </dd>
      )}
    </div>
  );
}
