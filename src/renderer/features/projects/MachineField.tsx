import { useId, useState } from "react";
import { useMachines } from "../../supervisor/context.ts";
import { useRead } from "../../supervisor/use-read.ts";
import { TextField } from "../../ui/controls.tsx";
import { Message } from "../../ui/Message.tsx";
import { keyOfScope, useInEachScope, useScopes } from "../../window/context.tsx";
import type { Scope } from "../../window/scope.ts";
import type { Place } from "./use-machine-choice.ts";

// A destination is one word, so none of these can be mistaken for one.
const HERE = "this machine";
const OTHER = "another machine";
const optionOf = (scope: Scope) => (scope.supervisor.relay ? `${keyOfScope(scope)} (relay)` : HERE);

export function MachineField({ scope, destination, onChange }: Place & { onChange(place: Place): void }) {
  const id = useId();
  const { home, all } = useScopes();
  const access = useInEachScope(
    ({ supervisor }) => supervisor.connection,
    (connection) => connection.access,
  );
  const relays = all.filter((each, index) => each !== home && (access[index] === "full" || each === scope));
  const [choseOther, setChoseOther] = useState(false);
  const typing = choseOther && destination !== null;
  const { reply } = useRead("machine.aliases", {});
  const inUse = useMachines().flatMap((machine) => machine.destination ?? []);
  const chosen = typing || destination === null ? [] : [destination];
  const offered = new Set([...inUse, ...(reply?.ok ? reply.aliases : []), ...chosen]);

  function choose(option: string) {
    setChoseOther(option === OTHER);
    const own = all.find((each) => optionOf(each) === option);
    onChange(
      own ? { scope: own, destination: null } : { scope: home, destination: option === OTHER ? "" : option },
    );
  }

  return (
    <>
      <div className="field">
        <label htmlFor={id}>Machine</label>
        <select
          id={id}
          className="text-field"
          value={typing ? OTHER : (destination ?? optionOf(scope))}
          onChange={({ target }) => choose(target.value)}
        >
          <option value={HERE}>This machine</option>
          {[...relays.map(optionOf), ...offered].map((option) => (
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
          value={destination}
          onChange={(typed) => onChange({ scope: home, destination: typed })}
        />
      )}
      {typing && reply?.ok === false && (
        <Message tone="warning" title="Your SSH config could not be read" details={[reply.reason]} />
      )}
    </>
  );
}
