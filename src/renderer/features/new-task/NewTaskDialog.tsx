import { RefreshCw } from "lucide-react";
import { type SyntheticEvent, useEffect, useRef, useState } from "react";
import type { Project, TaskChoices } from "../../../protocol/workspace.ts";
import { shortageIn } from "../../actions/room.ts";
import { Attach, useIsAttaching } from "../../parts/Attach.tsx";
import { FolderField } from "../../parts/FolderField.tsx";
import { withPath } from "../../parts/given-files.ts";
import { useWorkspace } from "../../supervisor/context.ts";
import { newId } from "../../supervisor/ids.ts";
import type { TaskDraft } from "../../supervisor/unsent-tasks.ts";
import { useRead } from "../../supervisor/use-read.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { Choice, PromptField, TextField } from "../../ui/controls.tsx";
import { FailureMessage, Message, reportOnFailure } from "../../ui/Message.tsx";
import { Modal } from "../../ui/Modal.tsx";
import { isPhone } from "../../ui/platform.ts";
import { useScope } from "../../window/context.tsx";
import { branchFor, startTask } from "./task.ts";
import "./new-task.css";

const SUMMARY = "Without a prompt, the agent just opens.";
/** A start that takes longer, as with a set-up command, goes on without the dialog. */
const PATIENCE_MS = 2000;

type Props = { active: Project; unsent: TaskDraft | undefined; onClose(): void };

export function NewTaskDialog({ active, unsent, onClose }: Props) {
  const scope = useScope();
  const { unsentTasks } = scope.supervisor;
  const projects = useWorkspace((workspace) => workspace.projects);
  const [draft, setDraft] = useState<TaskDraft>(
    () =>
      unsent ?? {
        id: newId(4),
        projectId: active.id,
        prompt: "",
        branch: "",
        edits: {},
        failure: null,
      },
  );
  const [stage, setStage] = useState<"writing" | "asked" | "starting">("writing");
  const project = projects.find(({ id }) => id === draft.projectId) ?? active;
  const installed = useRead("agent.installed", { machine: project.machine }, { refresh: true });
  const kept = useRead("project.choices", { projectId: project.id });
  const agents = installed.reply?.ok ? installed.reply.agents : [];
  const isLoaded = installed.asked?.machine === project.machine && kept.asked?.projectId === project.id;

  const wanted: TaskChoices = {
    ...{ agent: "", folder: project.folder, flags: {}, worktree: false, base: "" },
    ...(isLoaded && kept.reply?.ok && kept.reply.choices),
    ...draft.edits,
  };
  const agent = (agents.find(({ name }) => name === wanted.agent) ?? agents[0])?.name ?? "";
  const choices = { ...wanted, agent };

  const field = useRef<HTMLTextAreaElement>(null);
  const isAttaching = useIsAttaching(draft.id);
  // A file that was sent for it lies on that machine alone.
  const isTiedToMachine = isAttaching || draft.prompt.includes(`/${draft.id}/`);
  const addPath = (path: string) => setDraft((now) => ({ ...now, prompt: withPath(now.prompt, path) }));

  const isShown = useRef(true);
  useEffect(() => {
    isShown.current = true;
    return () => {
      isShown.current = false;
    };
  }, []);

  const change = (changes: Partial<TaskDraft>) =>
    stage === "writing" && setDraft({ ...draft, ...changes, failure: null });
  const edit = (edits: Partial<TaskChoices>) => change({ edits: { ...draft.edits, ...edits } });

  async function start() {
    const hasPrompt = draft.prompt.trim() !== "";
    const closeIfShown = () => isShown.current && onClose();
    const sent = { ...draft, projectId: project.id, edits: choices };
    const timer = hasPrompt ? setTimeout(closeIfShown, PATIENCE_MS) : undefined;
    if (hasPrompt) unsentTasks.keep({ ...sent, failure: null, isUnderWay: true });
    const reply = await startTask(scope, sent, choices);
    clearTimeout(timer);
    if (reply.ok || !hasPrompt) unsentTasks.drop(draft.id);
    else unsentTasks.keep({ ...sent, failure: reply.reason });
    if (reply.ok) {
      const details = [reply.reason ?? [], ...reply.warnings].flat();
      const goesThere = isShown.current && (!hasPrompt || !(scope.views.getState().inbox || isPhone()));
      closeIfShown();
      if (goesThere) scope.navigation.travelTo(reply);
      if (!goesThere || details.length > 0)
        scope.toasts.show({
          tone: reply.warnings.length > 0 ? "warning" : "success",
          title: reply.reason ? "The task is queued." : "The task has started.",
          details,
        });
    } else if (isShown.current) {
      setDraft({ ...draft, failure: shortageIn(reply) ?? reply.reason });
      setStage("writing");
    } else if (!hasPrompt) scope.toasts.show(reportOnFailure("Could not start the agent", reply));
  }

  // Somebody who types fast is done before the agents have been found.
  useEffect(() => {
    if (stage !== "asked" || !isLoaded) return;
    setStage(agent ? "starting" : "writing");
    if (agent) void start();
  });

  function submit(event?: SyntheticEvent) {
    event?.preventDefault();
    if (stage === "writing" && !isAttaching) setStage("asked");
  }

  function close() {
    if (stage === "starting") return onClose();
    for (const { nodeId, cancel } of scope.transfers.getState()) if (nodeId === draft.id) cancel();
    if (draft.prompt.trim()) unsentTasks.keep(draft);
    else unsentTasks.drop(draft.id);
    onClose();
  }

  return (
    <Modal kind="prompt" title="New task" summary={SUMMARY} className="new-task" onClose={close}>
      <form className="form" onSubmit={submit}>
        <PromptField
          ref={field}
          data-first
          aria-label="Prompt"
          placeholder="What is to be done?"
          value={draft.prompt}
          onChange={(prompt) => change({ prompt })}
          onSend={submit}
        />
        <div className="task-choices row">
          <Choice
            label="Project"
            options={projects
              .filter(({ id, open }) => open || id === project.id)
              .filter(({ machine }) => !isTiedToMachine || machine === project.machine)
              .map(({ id, name }) => [id, name])}
            value={project.id}
            onChange={(projectId) => change({ projectId, edits: {} })}
          />
          <Choice
            label="Agent"
            options={agents.map(({ name, label }) => [name, label])}
            value={agent}
            onChange={(agent) => edit({ agent })}
          />
          <IconButton
            icon={RefreshCw}
            label="Look for agents again"
            busy={installed.reading}
            onClick={installed.refresh}
          />
          <Attach field={field} machine={project.machine} nodeId={draft.id} onPath={addPath} />
        </div>
        <FailureMessage title="Could not look for agents" reply={installed.reply} />
        {installed.reply?.ok && agents.length === 0 && (
          <Message tone="warning" title="No agent is on your login shell’s PATH." />
        )}
        <TextField
          label="Flags"
          className="command"
          autoCapitalize="off"
          value={choices.flags[agent] ?? ""}
          onChange={(text) => edit({ flags: { ...choices.flags, [agent]: text } })}
        />
        <FolderField
          key={project.id}
          machine={project.machine}
          path={choices.folder}
          onChange={(folder) => edit({ folder })}
        />
        <label className="row">
          <input
            type="checkbox"
            checked={choices.worktree}
            onChange={({ target }) => edit({ worktree: target.checked })}
          />
          Give it a git worktree of its own
        </label>
        {choices.worktree && (
          <div className="task-branch row">
            <TextField
              label="Branch"
              className="command"
              autoCapitalize="off"
              placeholder={branchFor(draft)}
              value={draft.branch}
              onChange={(branch) => change({ branch })}
            />
            <TextField
              label="Base"
              className="command"
              autoCapitalize="off"
              placeholder="The folder’s branch"
              value={choices.base}
              onChange={(base) => edit({ base })}
            />
          </div>
        )}
        {draft.failure && <Message tone="failure" title={draft.failure} />}
        <div className="dialog-actions row">
          <Button onClick={close}>{stage === "starting" ? "Close" : "Cancel"}</Button>
          <Button
            type="submit"
            look="primary"
            disabled={isAttaching || (isLoaded && !agent)}
            aria-busy={stage !== "writing"}
          >
            {stage === "writing" ? "Start" : "Starting…"}
          </Button>
        </div>
      </form>
    </Modal>
  );
}
