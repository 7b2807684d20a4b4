import { type SyntheticEvent, useEffect, useRef, useState } from "react";
import { LIMITS } from "../../../protocol/limits.ts";
import { addTerminal } from "../../actions/start.ts";
import { FolderField } from "../../parts/FolderField.tsx";
import { isRemote } from "../../supervisor/machines.ts";
import { Button, usePending } from "../../ui/Button.tsx";
import { TextField } from "../../ui/controls.tsx";
import { Message } from "../../ui/Message.tsx";
import { Modal } from "../../ui/Modal.tsx";
import { useScope } from "../../window/context.tsx";
import { MachineField, useMachineChoice } from "./MachineField.tsx";

const SUMMARY = "Its terminals start in this folder, here or over SSH.";

export function NewProjectDialog({ machine, onClose }: { machine: string; onClose(): void }) {
  const scope = useScope();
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
    const reply = await scope.call("project.create", { machine, folder, name: name.trim() || undefined });
    if (!reply.ok) return setReason(reply.reason);
    onClose();
    void scope.navigation.showProject(reply.projectId);
    await addTerminal(scope, reply.projectId);
  }

  function onSubmit(event: SyntheticEvent) {
    event.preventDefault();
    if (reached) void run(() => create(reached.id));
    else if (!connecting) void connect();
  }

  return (
    <Modal title="New project" summary={SUMMARY} className="new-project" width={460} onClose={onClose}>
      <form ref={form} className="form" onSubmit={onSubmit}>
        <MachineField
          destination={destination}
          onChange={(next) => {
            choose(next);
            setFolder("~/");
            setReason(null);
          }}
        />
        {reached && isRemote(reached.id) && (
          <Message tone="success" title={`Connected to ${reached.label}`} />
        )}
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
            <TextField
              label="Name"
              value={name}
              placeholder="The folder’s name"
              maxLength={LIMITS.titleLength}
              onChange={setName}
            />
          </>
        )}
        {reason !== null && <Message tone="failure" title={reason} />}
        <div className="dialog-actions row">
          <Button onClick={onClose}>Cancel</Button>
          {reached ? (
            <Button type="submit" look="primary" disabled={pending || folder === ""}>
              Create project
            </Button>
          ) : (
            <Button type="submit" look="primary" aria-busy={connecting}>
              {connecting ? "Connecting…" : "Connect"}
            </Button>
          )}
        </div>
      </form>
    </Modal>
  );
}
