import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp } from "lucide-react";
import { type MouseEvent, type ReactNode, useEffect } from "react";
import { type SoftKey, useHeldCtrl } from "./soft-keys.ts";

/** Were the focus to leave the terminal, the phone would put its keyboard away. */
const keepFocus = (event: MouseEvent) => event.preventDefault();

type Props = { onPress(key: SoftKey): void; onCtrl(): void };

/** The keys that a phone's keyboard lacks. */
export function KeyRow({ onPress, onCtrl }: Props) {
  const held = useHeldCtrl((ctrl) => ctrl.held);
  useEffect(() => () => useHeldCtrl.setState({ held: false }), []);

  function toggleCtrl() {
    useHeldCtrl.setState({ held: !held });
    if (!held) onCtrl();
  }

  const key = (name: SoftKey, face: ReactNode, label?: string) => (
    <button type="button" className="button" aria-label={label} onClick={() => onPress(name)}>
      {face}
    </button>
  );
  return (
    <div className="key-row" role="toolbar" aria-label="Keys" onMouseDown={keepFocus}>
      {key("escape", "Esc")}
      {key("tab", "Tab")}
      <button type="button" className="button" aria-pressed={held} onClick={toggleCtrl}>
        Ctrl
      </button>
      {key("interrupt", "^C", "Ctrl+C")}
      {key("left", <ArrowLeft />, "Left")}
      {key("down", <ArrowDown />, "Down")}
      {key("up", <ArrowUp />, "Up")}
      {key("right", <ArrowRight />, "Right")}
    </div>
  );
}
