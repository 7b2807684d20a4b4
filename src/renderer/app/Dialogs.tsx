import { useStore } from "zustand";
import { ChangesSheet } from "../features/changes/ChangesSheet.tsx";
import { ConfirmationDialog } from "../features/confirmation/ConfirmationDialog.tsx";
import { HistorySheet } from "../features/history/HistorySheet.tsx";
import { NewTaskDialog } from "../features/new-task/NewTaskDialog.tsx";
import { Palette } from "../features/palette/Palette.tsx";
import { NewProjectDialog } from "../features/projects/NewProjectDialog.tsx";
import { SelfTestSheet } from "../features/self-test/SelfTestSheet.tsx";
import { SettingsSheet } from "../features/settings/SettingsSheet.tsx";
import { ShortcutSheet } from "../features/shortcuts/ShortcutSheet.tsx";
import { WorktreesSheet } from "../features/worktrees/WorktreesSheet.tsx";
import { useActiveProject, useScope } from "../window/context.tsx";

export function Dialogs({ machine }: { machine: string }) {
  const { sheet } = useScope();
  const shown = useStore(sheet);
  const project = useActiveProject();
  const close = () => sheet.show(null);
  return (
    <>
      {shown?.kind === "settings" && <SettingsSheet onClose={close} />}
      {shown?.kind === "shortcuts" && <ShortcutSheet onClose={close} />}
      {shown?.kind === "palette" && <Palette onClose={close} />}
      {shown?.kind === "new-project" && <NewProjectDialog machine={machine} onClose={close} />}
      {shown?.kind === "new-task" && project && (
        <NewTaskDialog active={project} unsent={shown.unsent} onClose={close} />
      )}
      {shown?.kind === "changes" && <ChangesSheet nodeId={shown.nodeId} onClose={close} />}
      {shown?.kind === "worktrees" && <WorktreesSheet machine={machine} onClose={close} />}
      {shown?.kind === "self-test" && <SelfTestSheet machine={machine} onClose={close} />}
      {shown?.kind === "history" && (
        <HistorySheet machine={shown.machine ?? machine} session={shown.session} onClose={close} />
      )}
      <ConfirmationDialog />
    </>
  );
}
