import { Dialog } from "radix-ui";
import { type ReactElement, type SyntheticEvent, useState } from "react";
import type { CommandName } from "../../protocol/commands.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { addTerminal } from "../canvas/actions.ts";
import { useCommand } from "../commands/registry.ts";
import { call } from "../connection/connection.ts";
import { Message } from "../ui/Message.tsx";
import { usePending } from "../ui/use-pending.ts";
import { showProject } from "../workspace/navigation.ts";
import { FolderField } from "./FolderField.tsx";

type Props = { machine: string; command?: CommandName; children: ReactElement };

/** `children` is the button that opens it, as `command` does. */
export function NewProjectDialog({ machine, command, children }: Props) {
  const [open, setOpen] = useState(false);
  useCommand(command, () => setOpen(true));
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger asChild>{children}</Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="scrim" />
        <Dialog.Content className="floating dialog">
          <div>
            <Dialog.Title className="dialog-title">New project</Dialog.Title>
            <Dialog.Description className="muted">Its terminals start in this folder.</Dialog.Description>
          </div>
          <NewProjectForm machine={machine} onCreated={() => setOpen(false)} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function NewProjectForm({ machine, onCreated }: { machine: string; onCreated(): void }) {
  const [folder, setFolder] = useState("~/");
  const [name, setName] = useState("");
  const [reason, setReason] = useState<string | null>(null);
  const [pending, run] = usePending();

  async function create() {
    const reply = await call("project.create", { machine, folder, name: name.trim() || undefined });
    if (!reply.ok) return setReason(reply.reason);
    onCreated();
    void showProject(reply.projectId);
    await addTerminal(reply.projectId);
  }

  function onSubmit(event: SyntheticEvent) {
    event.preventDefault();
    void run(create);
  }

  return (
    <form className="project-form" onSubmit={onSubmit}>
      <FolderField
        machine={machine}
        path={folder}
        onChange={(path) => {
          setFolder(path);
          setReason(null);
        }}
      />
      <label className="field">
        Name
        <input
          className="text-field"
          value={name}
          placeholder="The folder’s name"
          maxLength={LIMITS.titleLength}
          onChange={(event) => setName(event.target.value)}
        />
      </label>
      {reason !== null && <Message tone="failure" title={reason} />}
      <div className="dialog-actions">
        <Dialog.Close className="button">Cancel</Dialog.Close>
        <button type="submit" className="button primary" disabled={pending || folder === ""}>
          Create project
        </button>
      </div>
    </form>
  );
}
