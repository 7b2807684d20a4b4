import { create } from "zustand";
import type { Client } from "../../protocol/client.ts";
import type { SettingsState } from "../../protocol/settings.ts";

export const useSettings = create<{ settings: SettingsState | null }>(() => ({ settings: null }));

export function followSettings(client: Client): void {
  client.subscribe("settings", (settings) => useSettings.setState({ settings }));
}
