import { type SyntheticEvent, useEffect, useRef, useState } from "react";
import { LIMITS } from "../../../protocol/limits.ts";
import { addTerminal } from "../../actions/start.ts";
import { FolderField } from "../../parts/FolderField.tsx";
import { isRemote } from "../../supervisor/machines.ts";
import { useRead } from "../../supervisor/use-read.ts";
import { Button, usePending } from "../../ui/Button.tsx";
import { TextField } from "../../ui/controls.tsx";
import { Message } from "../../ui/Message.tsx";
import { Modal } from "../../ui/Modal.tsx";
import { ScopeProvider, useScope } from "../../window/context.tsx";
import type { Scope } from "../../window/scope.ts";
import { MachineField } from "./MachineField.tsx";
import { type Place, useMachineChoice } from "./use-machine-choice.ts";

const SUMMARY = "Its terminals start in this folder, here or on another machine.";

const RELAY_TERMS =
  "As a relay, its projects get tabs here. That machine then keeps the history, the runaway guard and the queue going while this computer is shut.";

/** `from` is the scope that it was opened in, and `machine` that of its active project. */
type Props = { from: Scope; machine: string; onClose(): void };

function firstPlace(home: Scope, { from, machine }: Props): Place {
  const { relay, connection, machines } = from.supervisor;
  if (!relay)
    return {
      scope: home,
      destination: machines.getState().find(({ id }) => id === machine)?.destination ?? null,
    };
  const { client, access } = connection.getState();
  return { scope: client && access === "full" ? from : home, destination: null };
}

export function NewProjectDialog(props: Props) {
  const { onClose } = props;
  const { scope, destination, reached, connecting, failure, choose, connect, openRelay } = useMachineChoice(
    firstPlace(useScope(), props),
    onClose,
  );
  const isOverSsh = reached !== null && isRemote(reached.id);
  const offer = useRead("relay.offered", isOverSsh ? { machine: reached.id } : null);
  const isOffered = offer.reply?.ok && offer.reply.isRunning && offer.asked?.machine === reached?.id;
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
    if (connecting) return;
    if (reached) void run(() => create(reached.id));
    else void connect();
  }

  const relayButton = (look: string) => (
    <Button look={look} aria-busy={connecting === "relay"} onClick={() => connecting || openRelay()}>
      {connecting === "relay" ? "Opening…" : "Open as a relay"}
    </Button>
  );

  return (
    <Modal title="New project" summary={SUMMARY} className="new-project" width={460} onClose={onClose}>
      <form ref={form} className="form" onSubmit={onSubmit}>
        <MachineField
          scope={scope}
          destination={destination}
          onChange={(next) => {
            choose(next);
            setFolder("~/");
            setReason(null);
          }}
        />
        {isOverSsh && <Message tone="success" title={`Connected to ${reached.label}`} />}
        {isOffered && (
          <Message tone="quiet" title="Moorage runs there too" details={[RELAY_TERMS]}>
            {relayButton("")}
          </Message>
        )}
        {failure && <Message tone="failure" title={failure.title} details={[failure.reason]} />}
        {reached && (
          <ScopeProvider scope={scope}>
            <FolderField
              key={`${scope.supervisor.relay?.destination} ${reached.id}`}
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
          </ScopeProvider>
        )}
        {reason !== null && <Message tone="failure" title={reason} />}
        <div className="dialog-actions row">
          {destination !== null && !isOffered && relayButton("quiet ask-relay")}
          <Button onClick={onClose}>Cancel</Button>
          {reached ? (
            <Button type="submit" look="primary" disabled={pending || folder === ""}>
              Create project
            </Button>
          ) : (
            <Button type="submit" look="primary" aria-busy={connecting === "machine"}>
              {connecting === "machine" ? "Connecting…" : "Connect"}
            </Button>
          )}
        </div>
      </form>
    </Modal>
  );
}
