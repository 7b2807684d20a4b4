import { useId, useState } from "react";
import { useMachines } from "../../supervisor/context.ts";
import { useRead } from "../../supervisor/use-read.ts";
import { Message } from "../../ui/Message.tsx";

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
        <label className="field">
          Destination
          <input
            className="text-field"
            placeholder="user@host, or ssh://user@host:port"
            autoCapitalize="off"
            autoComplete="off"
            spellCheck={false}
            value={destination ?? ""}
            onChange={({ target }) => onChange(target.value)}
          />
        </label>
      )}
      {typing && reply?.ok === false && (
        <Message tone="warning" title="Your SSH config could not be read" details={[reply.reason]} />
      )}
    </>
  );
}
