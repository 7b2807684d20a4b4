import { use, useState } from "react";
import { Destination, type MachineStatus } from "../../../protocol/machines.ts";
import { LOCAL, ONLY_A_RELAY } from "../../../protocol/places.ts";
import { isDown } from "../../supervisor/machines.ts";
import { useLatest } from "../../ui/use-latest.ts";
import { ScopesContext, useScope } from "../../window/context.tsx";
import type { Scope } from "../../window/scope.ts";
import { answeringRelay } from "../../window/scopes.ts";

/** A null destination is the scope's own machine. Any other is reached over SSH from home. */
export type Place = { scope: Scope; destination: string | null };

type Choice = Place & {
  /** Null until it is connected, since looking for a folder there would connect at every key. */
  reached: Pick<MachineStatus, "id" | "label"> | null;
  connecting?: "machine" | "relay";
  failure?: { title: string; reason: string };
};

function choiceOf({ scope, destination }: Place): Choice {
  const { machines, nameOfMachine } = scope.supervisor;
  if (destination === null)
    return { scope, destination, reached: { id: LOCAL, label: nameOfMachine(LOCAL) } };
  const known = machines.getState().find((machine) => machine.destination === destination);
  return { scope, destination, reached: known && !isDown(known) ? known : null };
}

/** The machine of a project that is being made. Nothing connects until the user says so. */
export function useMachineChoice(first: Place, onRelayShown: () => void) {
  const [home, scopes] = [useScope(), use(ScopesContext)];
  const [choice, setChoice] = useState(() => choiceOf(first));
  const latest = useLatest();
  const settled = { scope: home, destination: choice.destination, reached: choice.reached };
  const fail = (title: string, reason: string) => setChoice({ ...settled, failure: { title, reason } });

  function choose(place: Place) {
    latest.cancel();
    setChoice(choiceOf(place));
  }

  function begin(connecting: Choice["connecting"]) {
    const parsed = Destination.safeParse(choice.destination);
    if (!parsed.success)
      return void fail("Could not connect", `The destination ${parsed.error.issues[0]?.message}.`);
    setChoice({ ...settled, connecting });
    return { destination: parsed.data, stale: latest.begin() };
  }

  async function connect() {
    const begun = begin("machine");
    if (!begun) return;
    const reply = await home.call("machine.find", { destination: begun.destination });
    if (begun.stale.aborted) return;
    if (reply.ok) setChoice({ ...settled, reached: { id: reply.machine, label: reply.label } });
    else if (reply.reason.endsWith(ONLY_A_RELAY)) await openRelay();
    else fail("Could not connect", reply.reason);
  }

  /** Shows its tabs. If it has no project and may be given one, it becomes the choice. */
  async function openRelay() {
    const begun = begin("relay");
    if (!begun || !scopes) return;
    const { destination, stale } = begun;
    const reply = await home.call("relay.add", { destination });
    if (stale.aborted) return;
    if (!reply.ok) return fail("Could not open it as a relay", reply.reason);
    const scope = await answeringRelay(scopes, destination, stale);
    if (!scope) return;
    const { projects } = scope.supervisor.workspace.getState();
    if (projects.length === 0 && reply.access === "full") return choose({ scope, destination: null });
    scope.navigation.showTab(scope.navigation.activeProject() ?? projects[0] ?? null);
    onRelayShown();
  }

  return { ...choice, choose, connect, openRelay };
}
