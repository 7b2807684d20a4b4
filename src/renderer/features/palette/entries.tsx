import { Bot, ChevronRight, Folder } from "lucide-react";
import type { ReactNode } from "react";
import { useStore } from "zustand";
import { COMMAND_NAMES, COMMANDS } from "../../../protocol/commands.ts";
import { LOCAL } from "../../../protocol/places.ts";
import { addAgent } from "../../actions/start.ts";
import { joinFacts } from "../../parts/figures.tsx";
import { StatusMark, TURN_NAMES } from "../../parts/marks.tsx";
import { useMachine, useStatuses, useWorkspace } from "../../supervisor/context.ts";
import { isDown } from "../../supervisor/machines.ts";
import { titleOf } from "../../supervisor/status.ts";
import { useRead } from "../../supervisor/use-read.ts";
import { shortcutOf } from "../../window/commands.ts";
import { useActiveProject, useScope } from "../../window/context.tsx";

type Entry = { id: string; icon: ReactNode; label: string; details?: string; keys?: string; run(): unknown };

function useSessionEntries(): Entry[] {
  const { navigation } = useScope();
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
      details: joinFacts(project?.name, status?.agent?.label, state === "live" ? turn : state),
      run: () => navigation.travelTo({ nodeId, projectId }),
    };
  });
  const others = all
    .filter(({ nodeId }) => nodeId === null)
    .map((status) => ({
      id: `session/${status.id}`,
      icon: <StatusMark status={status} />,
      label: titleOf(status),
      details: joinFacts(status.agent?.label, "no node"),
      run: () => navigation.travelToSession(status),
    }));
  return [...ofNodes, ...others];
}

function useAgentEntries(): Entry[] {
  const scope = useScope();
  const project = useActiveProject();
  const machine = project?.machine ?? LOCAL;
  const status = useMachine(machine);
  // Opening the palette must not start a login.
  const down = status !== undefined && isDown(status);
  const { reply } = useRead("agent.installed", down ? null : { machine });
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
  const { commands, navigation } = useScope();
  const offered = useStore(commands);
  const projects = useWorkspace((workspace) => workspace.projects).map(({ id, name, open }) => ({
    id: `project/${id}`,
    icon: <Folder />,
    label: name,
    details: open ? "project" : "closed project",
    run: () => navigation.showProject(id),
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
