import { plural } from "../../protocol/format.ts";
import { LOCAL } from "../../protocol/places.ts";
import type { Reply } from "../../protocol/reply.ts";
import { isRemote } from "../supervisor/machines.ts";
import type { RelayOrigin } from "../supervisor/supervisor.ts";
import { reportOnFailure } from "../ui/Message.tsx";
import type { Scope } from "../window/scope.ts";

/** The relay, if it is its link that is meant: for its own machine, and for one beyond it while it does not answer. */
const relayFor = ({ supervisor: { relay, connection } }: Scope, machine: string) =>
  isRemote(machine) && connection.getState().client ? null : relay;

async function changeLink(
  scope: Scope,
  machine: string,
  verb: "connect" | "disconnect",
  failure: string,
): Promise<Reply> {
  const { supervisor, call, toasts } = scope;
  const relay = relayFor(scope, machine);
  const reply = await (relay
    ? relay.callHome(`relay.${verb}`, { destination: relay.destination })
    : call(`machine.${verb}`, { machine }));
  if (!reply.ok)
    toasts.show(reportOnFailure(`${failure} ${supervisor.nameOfMachine(relay ? LOCAL : machine)}`, reply));
  else if (relay && verb === "connect") supervisor.retryNow();
  return reply;
}

export const connectMachine = (scope: Scope, machine: string) =>
  changeLink(scope, machine, "connect", "Could not connect to");

export const disconnectMachine = (scope: Scope, machine: string) =>
  changeLink(scope, machine, "disconnect", "Could not disconnect from");

async function forgetRelay({ confirmation, toasts }: Scope, { destination, callHome }: RelayOrigin) {
  const confirmed = await confirmation.ask({
    about: "risk",
    title: `Forget the relay ${destination}?`,
    summary:
      "Its tabs leave every window of this computer. Nothing is ended: its projects and sessions stay as they are, and you can add it again in New project.",
    action: "Forget relay",
  });
  const reply = confirmed && (await callHome("relay.forget", { destination }));
  if (reply?.ok === false) toasts.show(reportOnFailure(`Could not forget ${destination}`, reply));
}

export async function forgetMachine(scope: Scope, machine: string): Promise<void> {
  const relay = relayFor(scope, machine);
  if (relay) return forgetRelay(scope, relay);
  const name = scope.supervisor.nameOfMachine(machine);
  const workspace = scope.supervisor.workspace.getState();
  const projects = workspace.projects.filter((project) => project.machine === machine);
  const nodes = workspace.nodes.filter(({ session }) => session.machine === machine);
  const names = projects
    .map((project) => `“${scope.supervisor.names.getState().project(project)}”`)
    .join(", ");
  const confirmed = await scope.confirmation.ask({
    about: "risk",
    title: `Forget ${name}?`,
    summary: `This is for a machine that is gone for good. It removes ${plural(projects.length, "project")} (${names}) and ${plural(nodes.length, "node")} from Moorage, and cannot be undone.`,
    cautions: ["Nothing is ended. Any session that still runs there goes on running, and keeps its memory."],
    action: "Forget machine",
  });
  if (confirmed) await scope.callOrReport(`Could not forget ${name}`, "machine.forget", { machine });
}
