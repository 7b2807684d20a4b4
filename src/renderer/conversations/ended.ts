import { create } from "zustand";
import type { EndedConversation } from "../../protocol/agents.ts";
import type { Client } from "../../protocol/client.ts";

export const useEnded = create<{ ended: EndedConversation[] }>(() => ({ ended: [] }));

export function followEnded(client: Client): void {
  client.subscribe("ended", (ended) => useEnded.setState({ ended }));
}
