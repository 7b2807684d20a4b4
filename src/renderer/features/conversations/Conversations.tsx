import { MessagesSquare, RefreshCw, Undo2 } from "lucide-react";
import { useState } from "react";
import type { Conversation } from "../../../protocol/agents.ts";
import type { InputOf, ReplyOf } from "../../../protocol/operations.ts";
import type { PageStart } from "../../../protocol/search.ts";
import { OPEN_OUTSIDE } from "../../../protocol/search-text.ts";
import type { Project } from "../../../protocol/workspace.ts";
import { resumeConversation } from "../../actions/resume.ts";
import { IndexCoverage } from "../../parts/IndexCoverage.tsx";
import { useEnded, useMayChange, useNames, useWorkspace } from "../../supervisor/context.ts";
import { useFollowed } from "../../supervisor/use-followed.ts";
import { Button, IconButton, ShrinkingButton } from "../../ui/Button.tsx";
import { FailureMessage } from "../../ui/Message.tsx";
import { PopoverMenu } from "../../ui/menus.tsx";
import { formatAge, useClock } from "../../ui/time.ts";
import { usePopover } from "../../ui/use-popover.ts";
import { useCommand, useScope } from "../../window/context.tsx";
import "./conversations.css";

type State = "live" | "asleep" | "outside";

function stateOf({ live, nodeId }: Conversation): State | undefined {
  if (nodeId === null) return live ? "outside" : undefined;
  return live ? "live" : "asleep";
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

type Listing = { project: Project; onTravel(): void };

function ConversationList({ project, onTravel }: Listing) {
  const { reply, reading, readAgain } = useFollowed("conversation.list", { projectId: project.id });
  return (
    <>
      <div className="list-heading">
        <h2 className="truncate">Conversations in {project.name}</h2>
        {reply?.ok && reply.total > 0 && <span className="figure">{reply.total.toLocaleString()}</span>}
        <IconButton
          icon={RefreshCw}
          label="Refresh"
          busy={reading}
          onClick={() => readAgain({ refresh: true })}
        />
      </div>
      {reply?.ok && <IndexCoverage {...reply} />}
      {reply?.ok && reply.total === 0 && reply.complete && (
        <p className="list-remark">No agent has a conversation in this project’s folder yet.</p>
      )}
      <Page {...{ project, onTravel, reply }} />
    </>
  );
}

/** Its rows, and then the way to the following page. */
function Page({ project, onTravel, reply }: Listing & { reply: ReplyOf<"conversation.list"> | null }) {
  if (!reply) return <p className="list-remark">Reading conversations…</p>;
  if (!reply.ok) return <FailureMessage title="Could not read the conversations" reply={reply} />;
  return (
    <>
      <ul>
        {reply.conversations.map((conversation) => (
          <ConversationRow
            key={`${conversation.agent}/${conversation.id}`}
            request={{ agent: conversation.agent, id: conversation.id, projectId: project.id }}
            title={conversation.title}
            nodeId={conversation.nodeId}
            details={conversation.label}
            at={conversation.updatedAt}
            state={stateOf(conversation)}
            onTravel={onTravel}
          />
        ))}
      </ul>
      {reply.next && <OlderPage key={reply.next.id} after={reply.next} {...{ project, onTravel }} />}
    </>
  );
}

function OlderPage({ project, onTravel, after }: Listing & { after: PageStart }) {
  const [isWanted, setWanted] = useState(false);
  const { reply } = useFollowed("conversation.list", isWanted ? { projectId: project.id, after } : null);
  if (reply) return <Page {...{ project, onTravel, reply }} />;
  return (
    <Button look="small conversations-more" aria-busy={isWanted} onClick={() => setWanted(true)}>
      Show older
    </Button>
  );
}

export function RecentlyEnded() {
  const ended = useEnded();
  if (!useMayChange() || ended.length === 0) return null;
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
  /** One that is in a node is called what that is called. */
  nodeId?: string | null;
  details: string;
  at: number;
  state?: State;
  onTravel(): void;
};

function ConversationRow({ request, title, nodeId, details, at, state, onTravel }: Props) {
  const scope = useScope();
  const age = useClock((nowMs) => formatAge(nowMs - at));
  const [names, node] = [useNames(), useWorkspace(({ nodes }) => nodes.find(({ id }) => id === nodeId))];
  const name = node ? names.short(node) : (title ?? request.id);
  const action = state === "live" ? "Go to" : "Resume";

  return (
    <li className="conversation row">
      <div className="list-text" title={`${name}\n${request.id}`}>
        <p className="truncate">{name}</p>
        <p className="caption truncate">
          {details} · {age}
        </p>
      </div>
      {state === "outside" ? (
        <span className="chip">{OPEN_OUTSIDE}</span>
      ) : (
        <>
          {state && <span className={state === "live" ? "chip success" : "chip"}>{state}</span>}
          <Button
            look="small"
            aria-label={`${action} ${name}`}
            onRun={() => resumeConversation(scope, request, onTravel)}
          >
            {action}
          </Button>
        </>
      )}
    </li>
  );
}
