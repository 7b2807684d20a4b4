import { SquareTerminal } from "lucide-react";
import { useRef } from "react";
import { RowMachine } from "../../parts/machine.tsx";
import { NodeWindow } from "../../parts/node/NodeWindow.tsx";
import { pressSoftKey, type SoftKey } from "../../parts/terminal/soft-keys.ts";
import { useWorkspace } from "../../supervisor/context.ts";
import { isRemote } from "../../supervisor/machines.ts";
import { Button } from "../../ui/Button.tsx";
import { Placeholder } from "../../ui/Placeholder.tsx";
import { useScope } from "../../window/context.tsx";
import { KeyRow } from "./KeyRow.tsx";
import "./phone.css";

export function TerminalPage({ nodeId, onChoose }: { nodeId: string | null; onChoose(): void }) {
  const { navigation } = useScope();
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

  function press(key: SoftKey) {
    const host = page.current?.querySelector(".terminal-host");
    if (host) pressSoftKey(host, key);
  }

  return (
    <section key={node.id} ref={page} className="phone-terminal" aria-label={node.title}>
      {isRemote(node.session.machine) && <RowMachine machine={node.session.machine} />}
      <NodeWindow node={node} />
      {node.state === "live" && <KeyRow onPress={press} onCtrl={() => navigation.focusTerminal(node.id)} />}
    </section>
  );
}
