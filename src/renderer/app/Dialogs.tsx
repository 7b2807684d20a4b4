import type { ReactNode } from "react";
import { useStore } from "zustand";
import { LOCAL } from "../../protocol/places.ts";
import { ChangesSheet } from "../features/changes/ChangesSheet.tsx";
import { ConfirmationDialog } from "../features/confirmation/ConfirmationDialog.tsx";
import { HistorySheet } from "../features/history/HistorySheet.tsx";
import { AboutSheet } from "../features/manual/AboutSheet.tsx";
import { ManualSheet } from "../features/manual/ManualSheet.tsx";
import { NewTaskDialog } from "../features/new-task/NewTaskDialog.tsx";
import { Palette } from "../features/palette/Palette.tsx";
import { NewProjectDialog } from "../features/projects/NewProjectDialog.tsx";
import { SelfTestSheet } from "../features/self-test/SelfTestSheet.tsx";
import { SettingsSheet } from "../features/settings/SettingsSheet.tsx";
import { ShortcutSheet } from "../features/shortcuts/ShortcutSheet.tsx";
import { WorktreesSheet } from "../features/worktrees/WorktreesSheet.tsx";
import { ErrorBoundary } from "../ui/ErrorBoundary.tsx";
import { Modal } from "../ui/Modal.tsx";
import { AtHome, useActiveProject, useScope } from "../window/context.tsx";

/** Those of one scope, which need not be in front. */
export function Dialogs() {
  const scope = useScope();
  const { sheet, confirmation } = scope;
  const [shown, asked] = [useStore(sheet), useStore(confirmation)];
  const project = useActiveProject();
  const machine = project?.machine ?? LOCAL;
  const close = () => sheet.show(null);
  return (
    <>
      <Guarded about={shown} onClose={close}>
        <AtHome>
          {shown?.kind === "settings" && <SettingsSheet from={scope} onClose={close} />}
          {shown?.kind === "shortcuts" && <ShortcutSheet onClose={close} />}
          {shown?.kind === "manual" && <ManualSheet onClose={close} />}
          {shown?.kind === "about" && <AboutSheet onClose={close} />}
          {shown?.kind === "new-project" && (
            <NewProjectDialog from={scope} machine={machine} onClose={close} />
          )}
        </AtHome>
        {shown?.kind === "palette" && <Palette onClose={close} />}
        {shown?.kind === "new-task" && project && (
          <NewTaskDialog active={project} unsent={shown.unsent} onClose={close} />
        )}
        {shown?.kind === "changes" && <ChangesSheet nodeId={shown.nodeId} onClose={close} />}
        {shown?.kind === "worktrees" && <WorktreesSheet machine={machine} onClose={close} />}
        {shown?.kind === "self-test" && <SelfTestSheet machine={machine} onClose={close} />}
        {shown?.kind === "history" && (
          <HistorySheet machine={shown.machine ?? machine} session={shown.session} onClose={close} />
        )}
      </Guarded>
      <Guarded about={asked} onClose={confirmation.decline}>
        <ConfirmationDialog />
      </Guarded>
    </>
  );
}

function Guarded({ onClose, ...rest }: { about: unknown; onClose(): void; children: ReactNode }) {
  const fallback = (title: string, reason: string) => (
    <Modal kind="sheet" title={title} summary={reason} onClose={onClose}>
      {null}
    </Modal>
  );
  return <ErrorBoundary title="This dialog could not be drawn" fallback={fallback} {...rest} />;
}
