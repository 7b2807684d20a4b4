import { Dialog } from "radix-ui";
import { type ReactElement, type SyntheticEvent, useEffect, useRef, useState } from "react";
import type { CommandName } from "../../protocol/commands.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { addTerminal } from "../canvas/actions.ts";
import { useCommand } from "../commands/registry.ts";
import { call } from "../connection/connection.ts";
import { isRemote } from "../machines/machines.ts";
import { Message } from "../ui/Message.tsx";
import { usePending } from "../ui/use-pending.ts";
import { showProject } from "../workspace/navigation.ts";
import { FolderField } from "./FolderField.tsx";
import { MachineField } from "./MachineField.tsx";
import { useMachineChoice } from "./use-machine-choice.ts";

type Props = { machine: string; command?: CommandName; children: ReactElement };

function startAtFolder(event: Event) {
  const folder = event.target instanceof Element && event.target.querySelector<HTMLElement>(".folder-path");
  if (!folder) return;
  event.preventDefault();
  folder.focus();
}

/** `children` is the button that opens it, as `command` does. */
export function NewProjectDialog({ machine, command, children }: Props) {
  const [open, setOpen] = useState(false);
  useCommand(command, () => setOpen(true));
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger asChild>{children}</Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="scrim" />
        <Dialog.Content className="floating dialog new-project" onOpenAutoFocus={startAtFolder}>
          <div>
            <Dialog.Title className="dialog-title">New project</Dialog.Title>
            <Dialog.Description className="muted">
              Its terminals start in this folder, here or over SSH.
            </Dialog.Description>
          </div>
          <NewProjectForm machine={machine} onCreated={() => setOpen(false)} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function NewProjectForm({ machine, onCreated }: { machine: string; onCreated(): void }) {
  const { destination, reached, connecting, failure, choose, connect } = useMachineChoice(machine);
  const form = useRef<HTMLFormElement>(null);
  const [folder, setFolder] = useState("~/");
  const [name, setName] = useState("");
  const [reason, setReason] = useState<string | null>(null);
  const [pending, run] = usePending();

  // Only after Connect: while the user is choosing a machine, the keyboard stays with that.
  const wasConnecting = useRef(false);
  useEffect(() => {
    if (wasConnecting.current) form.current?.querySelector<HTMLElement>(".folder-path")?.focus();
    wasConnecting.current = Boolean(connecting);
  }, [connecting]);

  async function create(machine: string) {
    const reply = await call("project.create", { machine, folder, name: name.trim() || undefined });
    if (!reply.ok) return setReason(reply.reason);
    onCreated();
    void showProject(reply.projectId);
    await addTerminal(reply.projectId);
  }

  function onSubmit(event: SyntheticEvent) {
    event.preventDefault();
    if (reached) void run(() => create(reached.id));
    else if (!connecting) void connect();
  }

  return (
    <form ref={form} className="project-form" onSubmit={onSubmit}>
      <MachineField
        destination={destination}
        onChange={(next) => {
          choose(next);
          setFolder("~/");
          setReason(null);
        }}
      />
      {reached && isRemote(reached.id) && <Message tone="success" title={`Connected to ${reached.label}`} />}
      {failure && <Message tone="failure" title="Could not connect" details={[failure]} />}
      {reached && (
        <>
          <FolderField
            key={reached.id}
            machine={reached.id}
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
        </>
      )}
      {reason !== null && <Message tone="failure" title={reason} />}
      <div className="dialog-actions">
        <Dialog.Close className="button">Cancel</Dialog.Close>
        {reached ? (
          <button type="submit" className="button primary" disabled={pending || folder === ""}>
            Create project
          </button>
        ) : (
          <button type="submit" className="button primary" aria-busy={connecting}>
            {connecting ? "Connecting…" : "Connect"}
          </button>
        )}
      </div>
    </form>
  );
}
