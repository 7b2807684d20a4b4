import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp } from "lucide-react";
import { type MouseEvent, type ReactNode, useEffect } from "react";
import { useStore } from "zustand";
import type { SoftKey } from "../../parts/terminal/soft-keys.ts";
import { Button } from "../../ui/Button.tsx";
import { useScope } from "../../window/context.tsx";

/** Were the focus to leave the terminal, the phone would put its keyboard away. */
const keepFocus = (event: MouseEvent) => event.preventDefault();

type Props = { onPress(key: SoftKey): void; onCtrl(): void };

/** The keys that a phone's keyboard lacks. */
export function KeyRow({ onPress, onCtrl }: Props) {
  const { heldCtrl } = useScope();
  const held = useStore(heldCtrl);
  useEffect(() => () => heldCtrl.setState(false), [heldCtrl]);

  function toggleCtrl() {
    heldCtrl.setState(!held);
    if (!held) onCtrl();
  }

  const key = (name: SoftKey, face: ReactNode, label?: string) => (
    <Button aria-label={label} onClick={() => onPress(name)}>
      {face}
    </Button>
  );
  return (
    <div className="key-row" role="toolbar" aria-label="Keys" onMouseDown={keepFocus}>
      {key("escape", "Esc")}
      {key("tab", "Tab")}
      <Button aria-pressed={held} onClick={toggleCtrl}>
        Ctrl
      </Button>
      {key("interrupt", "^C", "Ctrl+C")}
      {key("left", <ArrowLeft />, "Left")}
      {key("down", <ArrowDown />, "Down")}
      {key("up", <ArrowUp />, "Up")}
      {key("right", <ArrowRight />, "Right")}
    </div>
  );
}
