import { Power } from "lucide-react";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { wakeOrAsk } from "../../actions/wake.ts";
import { useIsViewer } from "../../supervisor/context.ts";
import { Button } from "../../ui/Button.tsx";
import { useScope } from "../../window/context.tsx";
import { LastScreen } from "./LastScreen.tsx";

/** Its last screen stays, since that mostly tells why it exited. */
export function ExitedNode({ node }: { node: CanvasNode }) {
  const scope = useScope();
  const isViewer = useIsViewer();
  function restart() {
    scope.navigation.focusTerminal(node.id);
    return wakeOrAsk(scope, node.id, "Could not restart the terminal");
  }
  return (
    <div className="sleeping column">
      <div className="sleeping-screen">
        <LastScreen nodeId={node.id} isSelectable />
      </div>
      <div className="sleeping-bar row">
        <Power className="muted" />
        <div className="sleeping-text nowheel">
          <strong>Exited</strong>
          <p>{node.note}</p>
        </div>
        {!isViewer && (
          <div className="sleeping-actions row">
            <Button onRun={restart}>Restart</Button>
          </div>
        )}
      </div>
    </div>
  );
}
