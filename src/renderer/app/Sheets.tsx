import { ShortcutSheet } from "../commands/ShortcutSheet.tsx";
import { HistorySheet } from "../history/HistorySheet.tsx";
import { Palette } from "../palette/Palette.tsx";
import { SelfTestSheet } from "../self-test/SelfTestSheet.tsx";
import { SettingsSheet } from "../settings/SettingsSheet.tsx";
import { showSheet, useViews } from "./views.ts";

export function Sheets({ machine }: { machine: string }) {
  const sheet = useViews((views) => views.sheet);
  const close = () => showSheet(null);
  if (sheet?.kind === "settings") return <SettingsSheet onClose={close} />;
  if (sheet?.kind === "shortcuts") return <ShortcutSheet onClose={close} />;
  if (sheet?.kind === "palette") return <Palette onClose={close} />;
  if (sheet?.kind === "self-test") return <SelfTestSheet machine={machine} onClose={close} />;
  return (
    sheet?.kind === "history" && (
      <HistorySheet machine={sheet.machine ?? machine} session={sheet.session} onClose={close} />
    )
  );
}
