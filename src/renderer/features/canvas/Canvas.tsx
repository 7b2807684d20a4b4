import "@xyflow/react/base.css";
import { Background, ReactFlow, ReactFlowProvider, SelectionMode, useReactFlow } from "@xyflow/react";
import { SquareTerminal } from "lucide-react";
import { type FocusEvent, type MouseEvent, useEffect, useMemo, useRef, useState } from "react";
import type { Project, Viewport } from "../../../protocol/workspace.ts";
import { returnToTerminal } from "../../actions/nodes.ts";
import { addTerminal } from "../../actions/start.ts";
import { useIsAway, useIsViewer, useMayChange, useWorkspace } from "../../supervisor/context.ts";
import { Button } from "../../ui/Button.tsx";
import { Placeholder } from "../../ui/Placeholder.tsx";
import { useNavigation, useScope, useSelection, useViews } from "../../window/context.tsx";
import { nodeIdAround } from "../../window/selection.ts";
import { MAX_ZOOM, MIN_ZOOM, NODE_SIZE } from "./camera.ts";
import { CardScale } from "./NodeCard.tsx";
import { onNodeKeyDown } from "./node-keys.ts";
import { CanvasControls, MaximisedNode, Minimap } from "./overlays.tsx";
import { TerminalNode } from "./TerminalNode.tsx";
import { keepTypingAhead } from "./type-ahead.ts";
import { useCamera } from "./use-camera.ts";
import { useCanvasCommands } from "./use-canvas-commands.ts";
import { useFlowNodes } from "./use-flow-nodes.ts";
import "./canvas.css";

const NODE_TYPES = { terminal: TerminalNode };
const UNMOVED: Viewport = { x: 24, y: 24, zoom: 1 };
const MINIMAP_FROM_NODES = 3;
const NODE_KEYS =
  "Enter goes into the terminal, and Ctrl+F6 comes back, unless you have changed those keys. Arrows move it; Alt and arrows resize it. Space selects it.";
const ARIA_LABELS = {
  "node.a11yDescription.default": NODE_KEYS,
  "node.a11yDescription.keyboardDisabled": NODE_KEYS,
};

export function Canvas({ project }: { project: Project }) {
  return (
    <ReactFlowProvider>
      <ProjectCanvas project={project} />
    </ReactFlowProvider>
  );
}

function ProjectCanvas({ project }: { project: Project }) {
  const scope = useScope();
  const allNodes = useWorkspace((workspace) => workspace.nodes);
  const nodes = useMemo(
    () => allNodes.filter((node) => node.projectId === project.id),
    [allNodes, project.id],
  );
  const { flowNodes, onNodesChange } = useFlowNodes(nodes);
  const { currentId, selected, maximised } = useSelection();
  const minimap = useViews((views) => views.minimap);

  const [isViewer, isAway, mayChange] = [useIsViewer(), useIsAway(), useMayChange()];

  const flow = useReactFlow();
  const camera = useCamera();
  const [ready, setReady] = useState(false);
  // The owner's viewport was made for another screen.
  const [firstViewport] = useState(isViewer ? scope.viewports.get(project.id) : project.viewport);
  const placed = useRef(Boolean(firstViewport));
  const everHadNode = useRef(false);
  const destinationNodeId = useNavigation((navigation) => navigation.destinationNodeId);

  useCanvasCommands(nodes);
  useEffect(() => (mayChange ? keepTypingAhead(scope) : undefined), [scope, mayChange]);
  useEffect(() => {
    // A window that has just opened says nothing of where its user is looking.
    if (scope.sight.wasTouched()) returnToTerminal(scope);
    return scope.selection.reset;
  }, [scope]);

  useEffect(() => {
    if (!ready || nodes.length === 0) return;
    if (!placed.current) void camera.open(nodes.map((node) => node.frame));
    placed.current = true;

    const destination = nodes.find(({ id }) => id === destinationNodeId);
    if (!destination) return;
    scope.navigation.setState({ destinationNodeId: null });
    scope.selection.makeCurrent(destination.id);
    void camera.reveal(destination.frame);
  }, [ready, nodes, destinationNodeId, camera, scope]);

  // With one terminal and the focus nowhere, as at first start, there is no doubt where typing should go.
  const onlyNodeId = nodes.length === 1 ? nodes[0]?.id : undefined;
  useEffect(() => {
    const isFree = document.activeElement === document.body && !scope.navigation.getState().isStandingIn;
    if (onlyNodeId && isFree && !everHadNode.current) scope.navigation.focusTerminal(onlyNodeId);
    everHadNode.current ||= nodes.length > 0;
  }, [onlyNodeId, nodes.length, scope]);

  function addAtPointer({ target, clientX, clientY }: MouseEvent) {
    if (!(mayChange && target instanceof Element && target.matches(".react-flow__pane"))) return;
    const { x, y } = flow.screenToFlowPosition({ x: clientX, y: clientY });
    placed.current = true;
    void addTerminal(scope, project.id, { x: Math.round(x), y: Math.round(y), ...NODE_SIZE.initial });
  }

  function followFocus({ target }: FocusEvent) {
    const nodeId = nodeIdAround(target);
    if (nodeId) scope.selection.makeCurrent(nodeId);
  }

  return (
    <div
      className="canvas"
      data-stops-mouse
      data-many={selected.size > 1}
      data-unreachable={isAway}
      data-fixed={!mayChange}
    >
      <CardScale />
      <ReactFlow
        aria-label={`Canvas of ${project.name}`}
        inert={maximised}
        ariaLabelConfig={ARIA_LABELS}
        nodes={flowNodes}
        nodeTypes={NODE_TYPES}
        onNodesChange={onNodesChange}
        onInit={() => setReady(true)}
        defaultViewport={firstViewport ?? UNMOVED}
        onMoveEnd={(_, { x, y, zoom }) =>
          isViewer
            ? scope.viewports.set(project.id, { x, y, zoom })
            : scope.call("project.update", { projectId: project.id, viewport: { x, y, zoom } })
        }
        onDoubleClick={addAtPointer}
        onFocus={followFocus}
        onKeyDownCapture={(event) => onNodeKeyDown(scope, event)}
        minZoom={MIN_ZOOM}
        maxZoom={MAX_ZOOM}
        panOnScroll
        panOnScrollSpeed={1}
        zoomOnDoubleClick={false}
        nodesDraggable={mayChange}
        nodesConnectable={false}
        selectionKeyCode="Shift"
        multiSelectionKeyCode="Shift"
        selectionMode={SelectionMode.Partial}
        elevateNodesOnSelect={false}
        // React Flow listens for these on the whole window, and they belong to the shell.
        deleteKeyCode={null}
        panActivationKeyCode={null}
        zoomActivationKeyCode={null}
        attributionPosition="bottom-center"
      >
        <Background gap={24} size={1.5} color="var(--canvas-dot)" bgColor="var(--canvas)" />
        {minimap && nodes.length >= MINIMAP_FROM_NODES && <Minimap nodes={nodes} />}
      </ReactFlow>
      {nodes.length === 0 && !isAway && (
        <Placeholder
          size="large"
          icon={SquareTerminal}
          title="No terminals here yet"
          text={mayChange ? "Start one with the button, or double-click anywhere on the canvas." : null}
        >
          {mayChange && (
            <Button look="primary" onClick={() => addTerminal(scope, project.id)}>
              Start a terminal
            </Button>
          )}
        </Placeholder>
      )}
      {maximised ? (
        <MaximisedNode node={nodes.find(({ id }) => id === currentId)} />
      ) : (
        <CanvasControls nodes={nodes} />
      )}
    </div>
  );
}
