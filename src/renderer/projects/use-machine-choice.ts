import { useRef, useState } from "react";
import { Destination, type MachineStatus } from "../../protocol/machines.ts";
import { LOCAL } from "../../protocol/places.ts";
import { call } from "../connection/connection.ts";
import { isDown, useMachines } from "../machines/machines.ts";

type Choice = {
  /** Null for this machine. */
  destination: string | null;
  /** Null until it is connected, since looking for a folder there would connect at every key. */
  reached: Pick<MachineStatus, "id" | "label"> | null;
  connecting?: true;
  failure?: string;
};

function choiceOf(destination: string | null): Choice {
  if (destination === null) return { destination, reached: { id: LOCAL, label: "This machine" } };
  const known = useMachines.getState().all.find((machine) => machine.destination === destination);
  return { destination, reached: known && !isDown(known) ? known : null };
}

/** The machine of a project that is being made. Nothing connects until the user says so. */
export function useMachineChoice(first: string) {
  const [choice, setChoice] = useState(() =>
    choiceOf(useMachines.getState().all.find(({ id }) => id === first)?.destination ?? null),
  );
  const latest = useRef(0);

  function choose(destination: string | null) {
    latest.current++;
    setChoice(choiceOf(destination));
  }

  async function connect() {
    const unreached = { destination: choice.destination, reached: null };
    const parsed = Destination.safeParse(choice.destination);
    if (!parsed.success)
      return setChoice({ ...unreached, failure: `The destination ${parsed.error.issues[0]?.message}.` });
    const ticket = ++latest.current;
    setChoice({ ...unreached, connecting: true });
    const reply = await call("machine.find", { destination: parsed.data });
    if (ticket !== latest.current) return;
    setChoice(
      reply.ok
        ? { ...unreached, reached: { id: reply.machine, label: reply.label } }
        : { ...unreached, failure: reply.reason },
    );
  }

  return { ...choice, choose, connect };
}
