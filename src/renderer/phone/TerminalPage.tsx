import { SquareTerminal } from "lucide-react";
import { useRef } from "react";
import { NodeWindow } from "../canvas/NodeWindow.tsx";
import { isRemote } from "../machines/machines.ts";
import { RowMachine } from "../machines/RowMachine.tsx";
import { Notice } from "../ui/Notice.tsx";
import { focusTerminal } from "../workspace/navigation.ts";
import { useWorkspace } from "../workspace/workspace.ts";
import { KeyRow } from "./KeyRow.tsx";
import { pressSoftKey, type SoftKey } from "./soft-keys.ts";
import { showPage } from "./view.ts";

export function TerminalPage({ nodeId }: { nodeId: string | null }) {
  const node = useWorkspace(({ nodes }) => nodes.find(({ id }) => id === nodeId));
  const page = useRef<HTMLElement>(null);

  if (!node) {
    return (
      <Notice size="large" icon={SquareTerminal} title="No terminal is open">
        <button type="button" className="button primary" onClick={() => showPage("sessions")}>
          Choose a session
        </button>
      </Notice>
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
      {node.state === "live" && <KeyRow onPress={press} onCtrl={() => focusTerminal(node.id)} />}
    </section>
  );
}
