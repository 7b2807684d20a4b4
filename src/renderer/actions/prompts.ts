import type { WaitingPrompt } from "../../protocol/prompts.ts";
import type { CanvasNode } from "../../protocol/workspace.ts";
import { newId } from "../supervisor/ids.ts";
import type { Composition } from "../supervisor/supervisor.ts";
import { type KeyPress, keysOf } from "../window/accelerators.ts";
import type { Scope } from "../window/scope.ts";

const compositionOf = ({ supervisor }: Scope, nodeId: string) =>
  supervisor.compositions.getState()[nodeId] ?? null;

/** Opens a node's field if need be. A text that has changed is another prompt, unless it edits one. */
export function compose(scope: Scope, nodeId: string, changes: Partial<Composition>): void {
  const before = compositionOf(scope, nodeId) ?? { id: "", text: "", edits: false, isForShell: false };
  const composition = { ...before, id: before.edits ? before.id : newId(6), failure: null, ...changes };
  scope.supervisor.compositions.setState({ [nodeId]: composition });
}

/** Closes the field, and returns what it held. */
export function takeComposition(scope: Scope, nodeId: string): string {
  const text = compositionOf(scope, nodeId)?.text ?? "";
  scope.supervisor.compositions.setState({ [nodeId]: null });
  return text;
}

/** For what is typed at a node that cannot take it yet. */
export function typeAhead(scope: Scope, { id, conversation }: CanvasNode, keys: string): void {
  const [before, status] = [compositionOf(scope, id), scope.supervisor.statuses.getState().byNode.get(id)];
  const isForShell = before?.isForShell ?? !(conversation || status?.agent || status?.isAgentStarting);
  compose(scope, id, { text: (before?.text ?? "") + keys, isForShell });
}

const LINE_EDITS: Record<string, (text: string) => string> = {
  "Ctrl+C": () => "",
  "Ctrl+U": (text) => text.replace(/.*$/, ""),
  "Ctrl+W": (text) => text.replace(/[^\s]* *$/, ""),
  Tab: (text) => `${text}\t`,
};

/** Does to what was typed ahead of a shell what that key would do at its prompt. False if it is no such key. */
export function editAsShell(scope: Scope, nodeId: string, press: KeyPress): boolean {
  const { text, isForShell } = compositionOf(scope, nodeId) ?? {};
  const edit = LINE_EDITS[keysOf(press) ?? (press.key === "Tab" && text ? "Tab" : "")];
  if (!isForShell || !edit) return false;
  compose(scope, nodeId, { text: edit(text ?? "") });
  return true;
}

/** For the field under a terminal, which then gets the keyboard back. */
export function submitComposition(scope: Scope, node: CanvasNode): void {
  const { text, isForShell } = compositionOf(scope, node.id) ?? {};
  if (!text?.trim()) return;
  if (isForShell) return void compose(scope, node.id, { text: `${text}\n` });
  void sendComposition(scope, node);
  scope.navigation.focusTerminal(node.id);
}

/** The field is free at once for the next. What could not be stored comes back into it. */
export async function sendComposition(scope: Scope, { id: nodeId, session }: CanvasNode): Promise<void> {
  const composition = compositionOf(scope, nodeId);
  if (!composition) return;
  const { id, text, edits } = composition;
  takeComposition(scope, nodeId);
  const reply = await (edits
    ? scope.call("prompt.retry", { id, text })
    : scope.call("prompt.send", { session, nodeId, id, text }));
  const isListed = !edits && scope.supervisor.prompts.getState().some((prompt) => prompt.id === id);
  if (reply.ok || isListed) return;
  const since = compositionOf(scope, nodeId)?.text;
  compose(scope, nodeId, { ...(since ? { text: `${text}\n${since}` } : composition), failure: reply.reason });
}

export async function editPrompt(scope: Scope, { id, nodeId }: WaitingPrompt): Promise<void> {
  const reply = await scope.callOrReport("Could not edit the prompt", "prompt.text", { id });
  if (reply.ok && !compositionOf(scope, nodeId)?.text)
    compose(scope, nodeId, { id, text: reply.text, edits: true });
}
