import { MessagesSquare, RefreshCw, Undo2 } from "lucide-react";
import type { Conversation } from "../../../protocol/agents.ts";
import type { InputOf } from "../../../protocol/operations.ts";
import type { Project } from "../../../protocol/workspace.ts";
import { askingForRoom } from "../../actions/room.ts";
import { useEnded } from "../../supervisor/context.ts";
import { useRead } from "../../supervisor/use-read.ts";
import { Button, IconButton, ShrinkingButton } from "../../ui/Button.tsx";
import { FailureMessage, Message } from "../../ui/Message.tsx";
import { PopoverMenu } from "../../ui/menus.tsx";
import { formatAge, useClock } from "../../ui/time.ts";
import { usePopover } from "../../ui/use-popover.ts";
import { useCommand, useScope } from "../../window/context.tsx";
import "./conversations.css";

function stateOf({ live, nodeId }: Conversation): "live" | "asleep" | undefined {
  if (live) return "live";
  return nodeId === null ? undefined : "asleep";
}

export function Conversations({ project }: { project: Project }) {
  const popover = usePopover();
  useCommand("conversations", popover.toggle);
  return (
    <PopoverMenu
      label="Conversations"
      state={popover}
      trigger={<ShrinkingButton icon={MessagesSquare} label="Conversations" />}
    >
      {(leave) => <ConversationList key={project.id} project={project} onTravel={leave} />}
    </PopoverMenu>
  );
}

function ConversationList({ project, onTravel }: { project: Project; onTravel(): void }) {
  const projectId = project.id;
  const { reply, reading, refresh } = useRead("conversation.list", { projectId }, { refresh: true });
  return (
    <>
      <div className="list-heading">
        <h2 className="truncate">Conversations in {project.name}</h2>
        <IconButton icon={RefreshCw} label="Refresh" busy={reading} onClick={refresh} />
      </div>
      {!reply && <p className="list-remark">Reading conversations…</p>}
      <FailureMessage title="Could not read the conversations" reply={reply} />
      {reply?.ok && (
        <>
          {reply.warnings.length > 0 && (
            <Message tone="warning" title="Some may be missing" details={reply.warnings} />
          )}
          {reply.conversations.length === 0 && reply.warnings.length === 0 && (
            <p className="list-remark">No agent has a conversation in this project’s folder yet.</p>
          )}
          <ul>
            {reply.conversations.map((conversation) => (
              <ConversationRow
                key={`${conversation.agent}/${conversation.id}`}
                request={{ agent: conversation.agent, id: conversation.id, projectId }}
                title={conversation.title}
                details={conversation.label}
                at={conversation.updatedAt}
                state={stateOf(conversation)}
                onTravel={onTravel}
              />
            ))}
          </ul>
        </>
      )}
    </>
  );
}

export function RecentlyEnded() {
  const ended = useEnded();
  if (ended.length === 0) return null;
  return (
    <PopoverMenu
      label="Recently ended"
      trigger={
        <Button className="icon-button" aria-label="Recently ended" title="Recently ended">
          <Undo2 />
        </Button>
      }
    >
      {(leave) => (
        <>
          <h2 className="list-heading">Recently ended</h2>
          <ul>
            {ended.map(({ agent, id, label, title, project, endedAt }) => (
              <ConversationRow
                key={`${agent}/${id}`}
                request={{ agent, id }}
                title={title}
                details={`${label} · ${project}`}
                at={endedAt}
                onTravel={leave}
              />
            ))}
          </ul>
        </>
      )}
    </PopoverMenu>
  );
}

type Props = {
  request: InputOf<"conversation.resume">;
  title: string | null;
  details: string;
  at: number;
  state?: "live" | "asleep";
  onTravel(): void;
};

function ConversationRow({ request, title, details, at, state, onTravel }: Props) {
  const scope = useScope();
  const age = useClock((nowMs) => formatAge(nowMs - at));
  const name = title ?? request.id;
  const action = state === "live" ? "Go to" : "Resume";

  async function resume() {
    const reply = await askingForRoom(
      scope,
      { failure: "Could not resume the conversation", action: "Resume anyway" },
      (force) => scope.call("conversation.resume", { ...request, force }),
    );
    if (!reply.ok) return;
    onTravel();
    scope.navigation.travelTo(reply);
  }

  return (
    <li className="conversation row">
      <div className="list-text" title={`${name}\n${request.id}`}>
        <p className="truncate">{name}</p>
        <p className="caption truncate">
          {details} · {age}
        </p>
      </div>
      {state && <span className={state === "live" ? "chip success" : "chip"}>{state}</span>}
      <Button look="small" aria-label={`${action} ${name}`} onRun={resume}>
        {action}
      </Button>
    </li>
  );
}
