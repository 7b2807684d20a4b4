import { Bot, ChevronRight, Folder } from "lucide-react";
import { type ReactNode, useCallback } from "react";
import { COMMAND_NAMES, COMMANDS } from "../../protocol/commands.ts";
import { LOCAL } from "../../protocol/places.ts";
import { failure } from "../../protocol/reply.ts";
import { TURN_NAMES } from "../agents/TurnMark.tsx";
import { addAgent } from "../canvas/actions.ts";
import { runCommand, useOffered } from "../commands/registry.ts";
import { shortcutOf } from "../commands/shortcuts.ts";
import { call } from "../connection/connection.ts";
import { useRead } from "../connection/use-read.ts";
import { isDown, useMachine } from "../machines/machines.ts";
import { goToSession } from "../sessions/actions.ts";
import { StatusMark } from "../sessions/StatusMark.tsx";
import { useStatuses } from "../sessions/statuses.ts";
import { showProject, travelTo, useActiveProject } from "../workspace/navigation.ts";
import { useWorkspace } from "../workspace/workspace.ts";

type Entry = { id: string; icon: ReactNode; label: string; details?: string; keys?: string; run(): unknown };

const joined = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join(" · ");

function useSessionEntries(): Entry[] {
  const { nodes, projects } = useWorkspace();
  const { all, byNode } = useStatuses();
  const ofNodes = nodes.map(({ id: nodeId, projectId, title, state }): Entry => {
    const status = byNode.get(nodeId);
    const project = projects.find(({ id }) => id === projectId);
    const turn = status?.turn && TURN_NAMES[status.turn];
    return {
      id: `node/${nodeId}`,
      icon: <StatusMark status={status} />,
      label: title,
      details: joined(project?.name, status?.agent?.label, state === "live" ? turn : state),
      run: () => travelTo({ nodeId, projectId }),
    };
  });
  const others = all
    .filter(({ nodeId }) => nodeId === null)
    .map((status) => ({
      id: `session/${status.id}`,
      icon: <StatusMark status={status} />,
      label: status.title ?? status.name,
      details: joined(status.agent?.label, "no node"),
      run: () => goToSession(status),
    }));
  return [...ofNodes, ...others];
}

function useAgentEntries(): Entry[] {
  const project = useActiveProject();
  const machine = project?.machine ?? LOCAL;
  const status = useMachine(machine);
  // Opening the palette must not start a login.
  const down = status !== undefined && isDown(status);
  const { reply } = useRead(
    useCallback(
      async () => (down ? failure("Its link is down.") : call("agents.installed", { machine })),
      [machine, down],
    ),
  );
  if (!project || !reply?.ok) return [];
  return reply.agents.map(({ name, label }) => ({
    id: `agent/${name}`,
    icon: <Bot />,
    label: `New agent: ${label}`,
    run: () => addAgent(project, name),
  }));
}

/** All that the palette can reach. */
export function useEntries(): Entry[] {
  const offered = useOffered();
  const projects = useWorkspace((workspace) => workspace.projects).map(({ id, name, open }) => ({
    id: `project/${id}`,
    icon: <Folder />,
    label: name,
    details: open ? "project" : "closed project",
    run: () => showProject(id),
  }));
  const commands = COMMAND_NAMES.filter((name) => offered[name] && name !== "palette").map((name) => ({
    id: `command/${name}`,
    icon: <ChevronRight />,
    label: COMMANDS[name].label,
    keys: shortcutOf(name),
    run: () => runCommand(name),
  }));
  return [...useSessionEntries(), ...projects, ...commands, ...useAgentEntries()];
}
