import { createStore } from "zustand";
import type { Client } from "../../protocol/client.ts";
import type { Socket } from "../../protocol/names.ts";
import type { InputOf, OperationName } from "../../protocol/operations.ts";
import type { Viewport } from "../../protocol/workspace.ts";
import { isRemote } from "../supervisor/machines.ts";
import type { Supervisor } from "../supervisor/supervisor.ts";
import type { TaskDraft } from "../supervisor/unsent-tasks.ts";
import { type Report, reportOnFailure } from "../ui/Message.tsx";
import { follow } from "../ui/stores.ts";
import { createConfirmation } from "./confirmation.ts";
import { createNavigation } from "./navigation.ts";
import { createSelection } from "./selection.ts";
import { createSight } from "./sight.ts";
import { createStacking } from "./stacking.ts";
import { createTransfers } from "./transfers.ts";
import { type AppWindow, showThisWindow } from "./window.ts";

type Sheet =
  | {
      kind:
        | "settings"
        | "shortcuts"
        | "manual"
        | "about"
        | "palette"
        | "self-test"
        | "new-project"
        | "worktrees";
    }
  | { kind: "new-task"; unsent?: TaskDraft }
  | { kind: "changes"; nodeId: string }
  | { kind: "history"; machine?: string; session?: { socket: Socket; name: string; title: string } };

export type Scope = ReturnType<typeof createScope>;

/** One supervisor as one window shows it. Whatever of the window's state holds its ids is made here. */
export function createScope(appWindow: AppWindow, supervisor: Supervisor) {
  const lifetime = new AbortController();
  const { signal } = lifetime;
  const { call, connection } = supervisor;
  const navigation = createNavigation(supervisor, appWindow, signal);
  const confirmation = createConfirmation();
  const [selection, stacking] = [createSelection(), createStacking(supervisor)];
  follow(selection, signal, ({ currentId }) => currentId && stacking.raise(currentId));
  const transfers = createTransfers();
  const sight = createSight(signal);
  const isInFront = createStore(() => !supervisor.relay);
  const origin = supervisor.relay?.destination;
  const toasts = {
    ...appWindow.toasts,
    show: (report: Report | null) => appWindow.toasts.show(report && { ...report, origin }),
  };
  const sheet = createStore<Sheet | null>(() => null);
  const showSheet = (next: Sheet | null) => sheet.setState(next, true);

  /** For actions with no place of their own to show a failure. */
  async function callOrReport<Name extends OperationName>(
    failureTitle: string,
    name: Name,
    input: InputOf<Name>,
  ) {
    const reply = await call(name, input);
    if (!reply.ok) toasts.show(reportOnFailure(failureTitle, reply));
    return reply;
  }

  /** What `moorage focus` asks of the window that owns a node. */
  function focusNode(nodeId: string): void {
    const node = supervisor.nodeOf(nodeId);
    if (!node || signal.aborted) return;
    showThisWindow();
    navigation.travelToNode(node);
  }

  function reportWindow(): void {
    if (connection.getState().access !== "full") return;
    const activeProjectId = isInFront.getState() ? navigation.getState().activeProjectId : null;
    const readable = appWindow.views.getState().inbox || !isInFront.getState() ? [] : sight.getState();
    const [visible, focused] = [document.visibilityState === "visible", document.hasFocus()];
    const scheme = visible && focused ? appWindow.appearance.getState().scheme : undefined;
    void call("window.report", { visible, focused, readable, activeProjectId, scheme });
  }

  function enterProject(): void {
    reportWindow();
    // Nothing polls an SSH machine. Its answer comes through the topic, under that machine's own id.
    const machine = navigation.activeProject()?.machine;
    const mayRead = isInFront.getState() && connection.getState().access !== "project";
    if (machine && isRemote(machine) && mayRead) void call("machine.memory", { machine });
  }

  function greet(client: Client | null): void {
    if (client) enterProject();
  }

  greet(connection.getState().client);
  follow(connection, signal, (now, before) => now.client !== before.client && greet(now.client));
  follow(navigation, signal, (now, before) => {
    if (now.activeProjectId !== before.activeProjectId) enterProject();
  });
  document.addEventListener("visibilitychange", reportWindow, { signal });
  for (const type of ["focus", "blur"]) window.addEventListener(type, reportWindow, { signal });
  follow(isInFront, signal, enterProject);
  follow(sight, signal, reportWindow);
  follow(appWindow.appearance, signal, reportWindow);
  follow(appWindow.views, signal, (now, before) => now.inbox !== before.inbox && reportWindow());
  signal.addEventListener("abort", () => {
    confirmation.decline();
    transfers.cancelAll();
  });

  return {
    ...appWindow,
    toasts,
    isInFront,
    supervisor,
    call,
    callOrReport,
    navigation,
    confirmation,
    sight,
    selection,
    stacking,
    transfers,
    /** By project: where a viewer left its canvas, which the supervisor does not store for it. */
    viewports: new Map<string, Viewport>(),
    focusNode,
    sheet: { ...sheet, show: showSheet },
    /** The one terminal that has the find field. `asked` counts requests, each of which focuses the field. */
    finding: createStore(() => ({ nodeId: null as string | null, text: "", asked: 0 })),
    /** Aborts on `close`, which leaves the window and the supervisor open. */
    signal,
    close: () => lifetime.abort(),
  };
}
