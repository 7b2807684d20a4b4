import { create } from "zustand";
import type { Client } from "../../protocol/client.ts";
import type { StateOf } from "../../protocol/topics.ts";

/** The latest reading of each machine, by its id. */
export const useReadings = create<StateOf<"memory">>(() => ({}));

export function followMemory(client: Client): void {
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
