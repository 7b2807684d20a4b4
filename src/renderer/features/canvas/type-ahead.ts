import { flushSync } from "react-dom";
import type { CanvasNode } from "../../../protocol/workspace.ts";
import { submitComposition, typeAhead } from "../../actions/prompts.ts";
import { wakeInPlace } from "../../actions/wake.ts";
import type { Scope } from "../../window/scope.ts";
import { isWriting, nodeAround, nodeIdAround } from "../../window/selection.ts";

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
      const [node, text] = [nodeAhead(scope, event), event.clipboardData?.getData("text/plain")];
      // A shell would run each line of a paste that is typed.
      if (node && text && (node.conversation || !/[\r\n]/.test(text))) take(scope, node, event, text);
    },
    options,
  );
  return () => stop.abort();
}
