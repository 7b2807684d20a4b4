import { create } from "zustand";
import type { Client } from "../../protocol/client.ts";
import type { Notice } from "../../protocol/notices.ts";

export const useNotices = create<{ notices: Notice[] }>(() => ({ notices: [] }));

export function followNotices(client: Client): void {
  client.subscribe("notices", (notices) => useNotices.setState({ notices }));
}
