import { useId, useState } from "react";
import { Destination, type MachineStatus } from "../../../protocol/machines.ts";
import { LOCAL } from "../../../protocol/places.ts";
import { useMachines } from "../../supervisor/context.ts";
import { isDown } from "../../supervisor/machines.ts";
import { useRead } from "../../supervisor/use-read.ts";
import { TextField } from "../../ui/controls.tsx";
import { Message } from "../../ui/Message.tsx";
import { useLatest } from "../../ui/use-latest.ts";
import { useScope } from "../../window/context.tsx";
import type { Scope } from "../../window/scope.ts";

type Choice = {
  /** Null for this machine. */
  destination: string | null;
  /** Null until it is connected, since looking for a folder there would connect at every key. */
  reached: Pick<MachineStatus, "id" | "label"> | null;
  connecting?: true;
  failure?: string;
};

function choiceOf({ supervisor }: Scope, destination: string | null): Choice {
  if (destination === null) return { destination, reached: { id: LOCAL, label: "This machine" } };
  const known = supervisor.machines.getState().find((machine) => machine.destination === destination);
  return { destination, reached: known && !isDown(known) ? known : null };
}

/** The machine of a project that is being made. Nothing connects until the user says so. */
export function useMachineChoice(first: string) {
  const scope = useScope();
  const [choice, setChoice] = useState(() =>
    choiceOf(scope, scope.supervisor.machines.getState().find(({ id }) => id === first)?.destination ?? null),
  );
  const latest = useLatest();

  function choose(destination: string | null) {
    latest.cancel();
    setChoice(choiceOf(scope, destination));
  }

  async function connect() {
    const unreached = { destination: choice.destination, reached: null };
    const parsed = Destination.safeParse(choice.destination);
    if (!parsed.success)
      return setChoice({ ...unreached, failure: `The destination ${parsed.error.issues[0]?.message}.` });
    const stale = latest.begin();
    setChoice({ ...unreached, connecting: true });
    const reply = await scope.call("machine.find", { destination: parsed.data });
    if (stale.aborted) return;
    setChoice(
      reply.ok
        ? { ...unreached, reached: { id: reply.machine, label: reply.label } }
        : { ...unreached, failure: reply.reason },
    );
  }

  return { ...choice, choose, connect };
}

/** A null destination is this machine. */
type Props = { destination: string | null; onChange(destination: string | null): void };

// A destination is one word, so neither can be mistaken for one.
const HERE = "this machine";
const OTHER = "another machine";

export function MachineField({ destination, onChange }: Props) {
  const id = useId();
  const [typing, setTyping] = useState(false);
  const { reply } = useRead("machine.aliases", {});
  const inUse = useMachines().flatMap((machine) => machine.destination ?? []);
  const chosen = typing || destination === null ? [] : [destination];
  const offered = new Set([...inUse, ...(reply?.ok ? reply.aliases : []), ...chosen]);

  function choose(option: string) {
    setTyping(option === OTHER);
    if (option === OTHER) onChange("");
    else onChange(option === HERE ? null : option);
  }

  return (
    <>
      <div className="field">
        <label htmlFor={id}>Machine</label>
        <select
          id={id}
          className="text-field"
          value={typing ? OTHER : (destination ?? HERE)}
          onChange={({ target }) => choose(target.value)}
        >
          <option value={HERE}>This machine</option>
          {[...offered].map((option) => (
            <option key={option}>{option}</option>
          ))}
          <option value={OTHER}>Another machine…</option>
        </select>
      </div>
      {typing && (
        <TextField
          label="Destination"
          placeholder="user@host, or ssh://user@host:port"
          autoCapitalize="off"
          autoComplete="off"
          value={destination ?? ""}
          onChange={onChange}
        />
      )}
      {typing && reply?.ok === false && (
        <Message tone="warning" title="Your SSH config could not be read" details={[reply.reason]} />
      )}
    </>
  );
}
