import { create } from "zustand";
import type { Client } from "../../protocol/client.ts";
import type { Question } from "../../protocol/machines.ts";

export const useSshQuestions = create<{ all: Question[] }>(() => ({ all: [] }));

/** This is the offer to answer ssh, so it comes before any call that may connect. */
export function followQuestions(client: Client): void {
  client.subscribe("questions", (all) => useSshQuestions.setState({ all }));
  void client.closed.then(() => useSshQuestions.setState({ all: [] }));
}
