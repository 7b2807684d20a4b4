import { create } from "zustand";
import type { Client } from "../../protocol/client.ts";
import type { StateOf } from "../../protocol/topics.ts";
import { isRemote } from "../machines/machines.ts";
import { useNavigation } from "../workspace/navigation.ts";
import { useWorkspace } from "../workspace/workspace.ts";

/** The latest reading of each machine, by its id. */
export const useReadings = create<StateOf<"memory">>(() => ({}));

/** Nothing polls an SSH machine. Its answer comes through the topic, under that machine's own id. */
function readOnEntering(client: Client): void {
  let enteredId: string | null = null;
  function readIfEntered() {
    const { activeProjectId } = useNavigation.getState();
    if (activeProjectId === enteredId) return;
    enteredId = activeProjectId;
    const machine = useWorkspace.getState().projects.find(({ id }) => id === activeProjectId)?.machine;
    if (machine && isRemote(machine)) void client.call("memory.read", { machine });
  }
  readIfEntered();
  void client.closed.then(useNavigation.subscribe(readIfEntered));
}

export function followMemory(client: Client): void {
  readOnEntering(client);
  client.subscribe("memory", (readings) => useReadings.setState(readings, true));
  // Without a supervisor a figure would go stale unnoticed.
  void client.closed.then(() => {
    const lost = Object.entries(useReadings.getState()).map(([machine, reading]) => [
      machine,
      { ...reading, memory: null, reason: "This window is not connected to the supervisor." },
    ]);
    useReadings.setState(Object.fromEntries(lost), true);
  });
}
