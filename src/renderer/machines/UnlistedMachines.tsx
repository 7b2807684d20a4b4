import { isDown, nameOfMachine, useMachines } from "./machines.ts";

/** What a list of sessions leaves out, so that it does not pass for all there is. */
export function UnlistedMachines() {
  const down = useMachines(({ all }) => all).filter(isDown);
  if (down.length === 0) return null;
  const names = new Intl.ListFormat("en").format(down.map(({ id }) => nameOfMachine(id)));
  return (
    <p className="list-remark">Not connected to {names}. Sessions there that have no node are not listed.</p>
  );
}
