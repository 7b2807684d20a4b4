import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Paperclip, SquareTerminal } from "lucide-react";
import { type MouseEvent, type ReactNode, useEffect, useRef } from "react";
import { useStore } from "zustand";
import { chooseFiles } from "../../parts/given-files.ts";
import { RowMachine } from "../../parts/machine.tsx";
import { NodeWindow } from "../../parts/node/NodeWindow.tsx";
import { pressSoftKey, type SoftKey } from "../../parts/terminal/keys.ts";
import { useIsViewer, useWorkspace } from "../../supervisor/context.ts";
import { Button } from "../../ui/Button.tsx";
import { Placeholder } from "../../ui/Placeholder.tsx";
import { useScope } from "../../window/context.tsx";
import "./phone.css";

export function TerminalPage({ nodeId, onChoose }: { nodeId: string | null; onChoose(): void }) {
  const { navigation, supervisor } = useScope();
  const isViewer = useIsViewer();
  const node = useWorkspace(({ nodes }) => nodes.find(({ id }) => id === nodeId));
  const page = useRef<HTMLElement>(null);

  if (!node) {
    return (
      <Placeholder size="large" icon={SquareTerminal} title="No terminal is open">
        <Button look="primary" onClick={onChoose}>
          Choose a session
        </Button>
      </Placeholder>
    );
  }

  function atTerminal(act: (host: Element) => void) {
    const host = page.current?.querySelector(".terminal-host");
    if (host) act(host);
  }

  return (
    <section key={node.id} ref={page} className="phone-terminal column" aria-label={node.title}>
      {supervisor.isElsewhere(node.session.machine) && <RowMachine machine={node.session.machine} />}
      <NodeWindow node={node} />
      {node.state === "live" && !isViewer && (
        <KeyRow
          onPress={(key) => atTerminal((host) => pressSoftKey(host, key))}
          onAttach={() => atTerminal(chooseFiles)}
          onCtrl={() => navigation.focusTerminal(node.id)}
        />
      )}
    </section>
  );
}

/** Were the focus to leave the terminal, the phone would put its keyboard away. */
const keepFocus = (event: MouseEvent) => event.preventDefault();

type Props = { onPress(key: SoftKey): void; onCtrl(): void; onAttach(): void };

/** The keys that a phone's keyboard lacks. */
function KeyRow({ onPress, onCtrl, onAttach }: Props) {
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
      <Button aria-label="Attach files" onClick={onAttach}>
        <Paperclip />
      </Button>
    </div>
  );
}
