import { groupBy } from "../../../../protocol/collections.ts";
import { plural } from "../../../../protocol/format.ts";
import { identityKey } from "../../../../protocol/identity.ts";
import type { Process, Session, Stray, Sweep } from "../../../../protocol/sessions.ts";
import { namePorts, originsOf } from "../../../actions/end-wording.ts";
import { asTree } from "../../../supervisor/process-tree.ts";
import { type GroupLine, type Line, weighProcesses, weighSessions } from "./line.ts";
import { outsideLines } from "./outside-lines.ts";
import { programLines } from "./program-lines.ts";
import { type Cpu, matchingSessions, matchingStrays, sessionKey, sortBy, type View } from "./view.ts";

/** Strays and outside agents come first: below two hundred sessions nobody would find them. */
export function linesOf(
  sweep: Pick<Sweep, "sessions" | "strays" | "services" | "outside">,
  view: View,
  cpu: Cpu,
): Line[] {
  const unmeasured: Line[] = sweep.strays
    ? []
    : [{ kind: "note", key: "strays", text: "Strays could not be measured.", warning: true }];
  const outside = outsideLines(sweep.outside, view);
  if (view.grouping === "program") return [...unmeasured, ...programLines(sweep, view, cpu), ...outside];

  const others = [...strayLines([...(sweep.strays ?? []), ...sweep.services], view, cpu), ...outside];
  const sessions = matchingSessions(sweep.sessions, view.filter);
  if (view.grouping === "project") return [...unmeasured, ...others, ...projectLines(sessions, view, cpu)];
  const rows =
    others.length > 0 && sessions.length > 0
      ? sessionSection("sessions", "Sessions", sessions, view, cpu)
      : sessionLines(sessions, view, cpu);
  return [...unmeasured, ...others, ...rows];
}

/** A group that starts open. */
function group(heading: Omit<GroupLine, "open">, view: View, content: () => Line[]): Line[] {
  const open = !view.toggled.has(heading.key);
  return [{ ...heading, open }, ...(open ? content() : [])];
}

function treeLines(processes: Process[], session: Session | null, view: View, cpu: Cpu): Line[] {
  const sorted = sortBy(processes, view.sort, (process) => weighProcesses([process], cpu));
  const panesFirst = sorted.sort((one, other) => Number(one.leftTree) - Number(other.leftTree));
  return asTree(panesFirst).map(({ process, depth }) => ({
    kind: "process",
    key: identityKey(process),
    process,
    depth,
    session,
  }));
}

function memberLines(session: Session, view: View, cpu: Cpu): Line[] {
  const note = (id: string, text: string): Line => ({
    kind: "note",
    key: `${sessionKey(session)}/${id}`,
    text,
  });
  const { agent } = session;
  const agentLines = [
    ...(agent ? [note("conversation", `Conversation: ${agent.conversation ?? "unknown"}`)] : []),
    ...(agent?.unresumable ? [note("unresumable", `Cannot be slept. ${agent.unresumable}`)] : []),
  ];
  if (session.processes === null)
    return [...agentLines, note("unmeasured", "Its processes could not be measured.")];
  return [
    ...agentLines,
    ...treeLines(session.processes, session, view, cpu),
    ...(session.processes.length === 0 ? [note("empty", "No process is running in it.")] : []),
    ...session.sharedServices.map(({ pid, kind, command, ports }) =>
      note(
        `${pid}`,
        `Shared service, not counted: ${kind} (${pid})${ports.length > 0 ? ` on ${namePorts(ports)}` : ""}, ${command}`,
      ),
    ),
  ];
}

const sessionLines = (sessions: Session[], view: View, cpu: Cpu): Line[] =>
  sortBy(sessions, view.sort, (session) => weighSessions([session], cpu)).flatMap((session): Line[] => {
    const key = sessionKey(session);
    const open = view.toggled.has(key);
    return [{ kind: "session", key, session, open }, ...(open ? memberLines(session, view, cpu) : [])];
  });

function sessionSection(key: string, title: string, sessions: Session[], view: View, cpu: Cpu): Line[] {
  const note = plural(sessions.length, "session");
  const weight = weighSessions(sessions, cpu);
  return group({ kind: "section", key, title, note, weight }, view, () => sessionLines(sessions, view, cpu));
}

function projectLines(sessions: Session[], view: View, cpu: Cpu): Line[] {
  const projects = [...groupBy(sessions, (session) => session.project)];
  return sortBy(projects, view.sort, ([, own]) => weighSessions(own, cpu)).flatMap(([project, own]) =>
    sessionSection(
      project === null ? "no-project" : `project/${project}`,
      project ?? "No project",
      own,
      view,
      cpu,
    ),
  );
}

function describeStrays(strays: Stray[]): string {
  const count = plural(strays.length, "stray");
  if (!strays[0]?.ours) return `${count} of another program or profile`;
  const doubted = strays.filter(({ doubt }) => doubt).length;
  return doubted > 0 ? `${count}, of which ${doubted} may serve others` : count;
}

function strayLines(all: Stray[], view: View, cpu: Cpu): Line[] {
  const strays = matchingStrays(all, view.filter);
  if (strays.length === 0) return [];
  const plain = strays.filter(({ doubt }) => !doubt);
  const section = {
    kind: "section",
    key: "strays",
    title: "Strays",
    note: plural(strays.length, "process outlived its session", "processes outlived their session"),
    weight: weighProcesses(strays, cpu),
    ...(plain.length > 0 && {
      ends: { label: strays.length < all.length ? "End these strays" : "End all strays", strays: plain },
    }),
  } as const;
  const [runs, origins] = [[...groupBy(strays, ({ run }) => run)], originsOf(all)];
  return group(section, view, () =>
    sortBy(runs, view.sort, ([, own]) => weighProcesses(own, cpu)).flatMap(([run, own]) => {
      const title = origins.get(run) ?? run;
      const heading = {
        kind: "group",
        key: `run/${run}`,
        title,
        note: describeStrays(own),
        weight: weighProcesses(own, cpu),
        ends: { label: `End the strays of ${title}`, strays: own },
      } as const;
      return group(heading, view, () => treeLines(own, null, view, cpu));
    }),
  );
}
