import { HistorySheet } from "../history/HistorySheet.tsx";
import { SettingsSheet } from "../settings/SettingsSheet.tsx";
import { showSheet, useViews } from "./views.ts";

export function Sheets({ machine }: { machine: string }) {
  const sheet = useViews((views) => views.sheet);
  const close = () => showSheet(null);
  if (sheet?.kind === "settings") return <SettingsSheet onClose={close} />;
  return sheet && <HistorySheet machine={machine} session={sheet.session} onClose={close} />;
}
