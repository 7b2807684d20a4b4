import type { InputOf, OperationName, ReplyOf } from "../../protocol/operations.ts";
import { ONLY_A_RELAY } from "../../protocol/places.ts";
import { failure } from "../../protocol/reply.ts";
import { isRemote } from "../supervisor/machines.ts";
import { reportOnFailure } from "../ui/Message.tsx";
import type { Scope } from "../window/scope.ts";

type Local = Extract<OperationName, "editor.open" | "port.forward" | "port.stop">;

async function overSsh<Name extends Local>({ supervisor }: Scope, name: Name, input: InputOf<Name>) {
  const { relay, call, nameOfMachine, connection } = supervisor;
  if (!relay) return call(name, input);
  const { destination, callHome } = relay;
  const noLogin = failure(`This takes an SSH login to ${destination}, and your key opens only its Moorage.`);
  if (isRemote(input.machine))
    return failure(
      `This takes an SSH login from this computer, and ${nameOfMachine(input.machine)} is beyond the relay.`,
    );
  if (connection.getState().access !== "full") return noLogin;
  const found = await callHome("machine.find", { destination });
  if (found.ok) return callHome(name, { ...input, machine: found.machine });
  return found.reason.endsWith(ONLY_A_RELAY) ? noLogin : found;
}

/**
 * Editors open, and ports answer, where the window's own supervisor runs. A relay would do both on its own
 * machine, so it is never asked: home reaches that machine as it would for an SSH project.
 */
export async function callHomeOrReport<Name extends Local>(
  scope: Scope,
  failureTitle: string,
  name: Name,
  input: InputOf<Name>,
): Promise<ReplyOf<Name>> {
  const reply = (await overSsh(scope, name, input)) as ReplyOf<Name>;
  if (!reply.ok) scope.toasts.show(reportOnFailure(failureTitle, reply));
  return reply;
}
