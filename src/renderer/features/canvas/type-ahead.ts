import { flushSync } from "react-dom";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { compose, editAsShell, submitComposition, typeAhead } from "../../actions/prompts.ts";
import { wakeInPlace } from "../../actions/wake.ts";
import type { Scope } from "../../window/scope.ts";
import { isWriting, nodeAround, nodeIdAround } from "../../window/selection.ts";

/** The node that the window is on its way to, and whose terminal does not have the keyboard yet. It may not exist yet. */
function awaitedId({ supervisor, navigation }: Scope, { target }: Event): string | null {
  const { arrival, focusNodeId } = navigation.getState();
  if (!arrival || isWriting() || (target instanceof Element && target.closest("[role$=dialog], [role=menu]")))
    return null;
  const node = supervisor.nodeOf(focusNodeId);
  const isComing = !node
    ? arrival.isNewShell !== undefined
    : node.state === "starting" ||
      (node.state === "live" && !supervisor.interruptions.getState()[node.session.run]);
  return isComing ? focusNodeId : null;
}

/** No key may reach the terminal that is being left. */
function keepForArrival(scope: Scope, nodeId: string, event: Event, keys: string): void {
  event.preventDefault();
  event.stopPropagation();
  const [node, before] = [scope.supervisor.nodeOf(nodeId), scope.supervisor.compositions.getState()[nodeId]];
  const { isNewShell, hasLostKey } = scope.navigation.getState().arrival ?? {};
  const isForShell = before?.isForShell ?? isNewShell;
  const text = before?.text ?? "";
  if (keys === "\b")
    return void (before && compose(scope, nodeId, { text: [...text].slice(0, -1).join("") }));
  if (keys === "\n" && hasLostKey) return;
  if (keys === "\n" && !(isForShell && text)) return void (node && submitComposition(scope, node));
  if (keys && isForShell !== undefined) compose(scope, nodeId, { text: text + keys, isForShell });
  else if (keys && node) typeAhead(scope, node, keys);
}

/** Without a key that cannot be kept, the line may not be what was meant, so no later Enter is kept either. */
function dropForArrival(scope: Scope, nodeId: string, event: KeyboardEvent): void {
  event.stopPropagation();
  // A paste key must still become a paste.
  if (scope.shortcuts.nameOf(event) || /^(Shift|Control|Alt|AltGraph|Meta|CapsLock)$/.test(event.key)) return;
  event.preventDefault();
  if (!editAsShell(scope, nodeId, event))
    scope.navigation.setState(({ arrival }) => ({ arrival: arrival && { ...arrival, hasLostKey: true } }));
}

const AS_TEXT: Record<string, string> = { Enter: "\n", Backspace: "\b" };

/** The node that an event would have typed into, if that cannot take keys yet. */
function nodeAhead({ supervisor, navigation, selection }: Scope, { target }: Event): CanvasNode | null {
  if (!(target instanceof Element) || isWriting() || target.closest(".sleeping[data-failed=true]"))
    return null;
  const isLoose = target === document.body;
  const node = supervisor.nodeOf(
    isLoose
      ? (navigation.getState().focusNodeId ?? selection.getState().currentId)
      : (nodeIdAround(target) ?? null),
  );
  if (!node || !(isLoose || target === nodeAround(target) || target.closest(".node-body"))) return null;
  const isStarting =
    node.state === "starting" || supervisor.statuses.getState().byNode.get(node.id)?.isAgentStarting;
  const hasBegun = !target.closest(".xterm") && supervisor.compositions.getState()[node.id];
  // After a click on the empty canvas, no node is being typed at.
  const isAsleep = node.state === "asleep" && !node.sleep?.leftOn && !isLoose;
  return isStarting || isAsleep || hasBegun ? node : null;
}

function take(scope: Scope, node: CanvasNode, event: Event, keys: string): void {
  event.preventDefault();
  event.stopPropagation();
  scope.selection.makeCurrent(node.id);
  if (keys) typeAhead(scope, node, keys);
  if (node.state === "asleep") void wakeInPlace(scope, node);
  // From far away it has no field, and its text would be out of sight.
  if (keys && event.target instanceof Element && event.target.querySelector(":scope > .node-card"))
    scope.navigation.travelToNode(node);
}

function onKeyDown(scope: Scope, event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, altKey, target } = event;
  const isShortcut = (ctrlKey || metaKey || altKey) && !event.getModifierState("AltGraph");
  const awaited = awaitedId(scope, event);
  if (awaited) {
    const keys = isShortcut ? undefined : [...key].length === 1 ? key : AS_TEXT[key];
    if (keys) keepForArrival(scope, awaited, event, keys);
    else dropForArrival(scope, awaited, event);
    return;
  }
  const node = !isShortcut && nodeAhead(scope, event);
  if (!node || !target) return;
  const [isOnNode, hasText] = [
    target === nodeAround(target),
    scope.supervisor.compositions.getState()[node.id]?.text,
  ];
  // An accent or a syllable is put together in the field, so that has to have the keyboard before this key is done.
  if (key === "Dead" || key === "Process") {
    scope.selection.makeCurrent(node.id);
    flushSync(() => typeAhead(scope, node, ""));
    if (node.state === "asleep") void wakeInPlace(scope, node);
    return;
  }
  // Alone, a space selects a node or presses a button.
  if ([...key].length === 1 && (key !== " " || hasText)) take(scope, node, event, key);
  else if (key === "Enter" && (hasText || (isOnNode && node.state === "asleep"))) {
    take(scope, node, event, "");
    void submitComposition(scope, node);
  }
}

/** Keeps what is typed or pasted at a node that is asleep or starting, and wakes it. Returns what stops that. */
export function keepTypingAhead(scope: Scope): () => void {
  const stop = new AbortController();
  const options = { capture: true, signal: stop.signal };
  window.addEventListener("keydown", (event) => onKeyDown(scope, event), options);
  window.addEventListener(
    "paste",
    (event) => {
      const [node, text = ""] = [nodeAhead(scope, event), event.clipboardData?.getData("text/plain")];
      // A shell would run each line of a paste that is typed.
      const isSafe = node?.conversation || !/[\r\n]/.test(text);
      const awaited = awaitedId(scope, event);
      if (awaited) keepForArrival(scope, awaited, event, isSafe ? text : "");
      else if (node && text && isSafe) take(scope, node, event, text);
    },
    options,
  );
  return () => stop.abort();
}
