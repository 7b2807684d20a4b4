import { Bot, ChevronRight, Folder } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useStore } from "zustand";
import { COMMAND_NAMES, COMMANDS } from "../../../protocol/commands.ts";
import { LOCAL } from "../../../protocol/places.ts";
import { addAgent } from "../../actions/start.ts";
import { joinFacts } from "../../parts/figures.tsx";
import { StatusMark } from "../../parts/marks.tsx";
import { nameOfTurn } from "../../parts/turn-name.ts";
import { useMachine, useMayChange } from "../../supervisor/context.ts";
import { isDown } from "../../supervisor/machines.ts";
import type { Status } from "../../supervisor/status.ts";
import { useRead } from "../../supervisor/use-read.ts";
import {
  keyOfScope,
  useActiveProject,
  useInEachScope,
  useScope,
  useScopes,
  useShortcutOf,
} from "../../window/context.tsx";
import { useJoinedProjects } from "../../window/joined-projects.ts";
import { useJoinedSessions } from "../../window/joined-sessions.ts";
import { isViewer } from "../../window/reach.ts";
import type { Scope } from "../../window/scope.ts";

export type Entry = {
  id: string;
  icon: ReactNode;
  label: string;
  details?: string;
  keys?: string;
  run(): unknown;
};

function sessionEntriesOf(scope: Scope, shown: Set<Status>): Entry[] {
  const { navigation, supervisor } = scope;
  const [{ nodes }, names] = [supervisor.workspace.getState(), supervisor.names.getState()];
  const { all, byNode } = supervisor.statuses.getState();
  const relay = supervisor.relay?.destination;
  const ofNodes = nodes.flatMap((node): Entry[] => {
    const { id: nodeId, projectId, state } = node;
    const status = byNode.get(nodeId);
    if (status && !shown.has(status)) return [];
    const turn = status?.turn && nameOfTurn(status.turn, isViewer(scope));
    return [
      {
        id: `node/${keyOfScope(scope)} ${nodeId}`,
        icon: <StatusMark status={status} />,
        label: names.short(node),
        details: joinFacts(
          relay,
          names.projectOf(node),
          status?.agent?.label,
          state === "live" ? turn : state,
        ),
        run: () => navigation.travelTo({ nodeId, projectId }),
      },
    ];
  });
  const others = all
    .filter((status) => status.nodeId === null && shown.has(status))
    .map((status) => ({
      id: `session/${keyOfScope(scope)} ${status.id}`,
      icon: <StatusMark status={status} />,
      label: names.of(status),
      details: joinFacts(relay, status.agent?.label, "no node"),
      run: () => navigation.travelToSession(status),
    }));
  return [...ofNodes, ...others];
}

function useSessionEntries(): Entry[] {
  const scopes = useScopes(({ all }) => all);
  const [sessions, workspaces] = [
    useJoinedSessions(),
    useInEachScope(({ supervisor }) => supervisor.workspace),
  ];
  return useMemo(() => {
    const shown = new Set(sessions.map(({ status }) => status));
    return scopes.flatMap((scope) => sessionEntriesOf(scope, shown));
  }, [scopes, sessions, workspaces]);
}

function useAgentEntries(): Entry[] {
  const scope = useScope();
  const project = useActiveProject();
  const machine = project?.machine ?? LOCAL;
  const status = useMachine(machine);
  // Opening the palette must not start a login.
  const down = status !== undefined && isDown(status);
  const mayChange = useMayChange();
  const { reply } = useRead("agent.installed", down || !mayChange ? null : { machine });
  if (!project || !reply?.ok) return [];
  return reply.agents.map(({ name, label }) => ({
    id: `agent/${name}`,
    icon: <Bot />,
    label: `New agent: ${label}`,
    run: () => addAgent(scope, project, name),
  }));
}

/** All that the palette can reach. */
export function useEntries(): Entry[] {
  const shortcutOf = useShortcutOf();
  const { commands } = useScope();
  const offered = useStore(commands);
  const projects = useJoinedProjects().map(({ key, scope, name, project: { id, open } }) => ({
    id: `project/${key}`,
    icon: <Folder />,
    label: name,
    details: joinFacts(scope.supervisor.relay?.destination, open ? "project" : "closed project"),
    run: () => scope.navigation.showProject(id),
  }));
  const runnable = COMMAND_NAMES.filter((name) => offered[name] && name !== "palette").map((name) => ({
    id: `command/${name}`,
    icon: <ChevronRight />,
    label: COMMANDS[name].label,
    keys: shortcutOf(name),
    run: () => commands.run(name),
  }));
  return [...useSessionEntries(), ...projects, ...runnable, ...useAgentEntries()];
}
