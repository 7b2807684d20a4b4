import { Command } from "cmdk";
import { MessagesSquare } from "lucide-react";
import type { ReplyOf } from "../../../protocol/operations.ts";
import type { Match } from "../../../protocol/search.ts";
import { OPEN_OUTSIDE } from "../../../protocol/search-text.ts";
import { resumeConversation } from "../../actions/resume.ts";
import { joinFacts } from "../../parts/figures.tsx";
import { IndexCoverage } from "../../parts/IndexCoverage.tsx";
import { StatusMark } from "../../parts/marks.tsx";
import { useNames, useStatuses, useWorkspace } from "../../supervisor/context.ts";
import { useFollowed } from "../../supervisor/use-followed.ts";
import { FailureMessage } from "../../ui/Message.tsx";
import { useScope } from "../../window/context.tsx";

const MOST_SHOWN = 30;
const TYPING_MS = 120;
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

type Found = { reply: ReplyOf<"conversation.search"> | null; isStale: boolean; reading: boolean };
type Choosing = { onChoose(action: () => unknown): void };

export function useConversationHits(typed: string): Found {
  const text = typed.replace(/\p{Cc}/gu, " ").trim();
  return useFollowed("conversation.search", text ? { text, limit: MOST_SHOWN } : null, TYPING_MS);
}

function Excerpt({ excerpt, marks }: Match) {
  const parts = marks.flatMap(([from, to], index) => [
    excerpt.slice(marks[index - 1]?.[1] ?? 0, from),
    <mark key={from}>{excerpt.slice(from, to)}</mark>,
  ]);
  return (
    <span className="palette-line palette-excerpt" dir="auto">
      {parts}
      {excerpt.slice(marks.at(-1)?.[1] ?? 0)}
    </span>
  );
}

function Hit({ match, isStale, onChoose }: Choosing & { match: Match; isStale: boolean }) {
  const [scope, names] = [useScope(), useNames()];
  const { agent, label, conversation: id, title, nodeId, outside: isOutside, project, folder, at } = match;
  const node = useWorkspace(({ nodes }) => nodes.find((each) => each.id === nodeId));
  const status = useStatuses(({ byNode }) => byNode.get(nodeId ?? ""));
  const go = () => (node ? scope.navigation.travelToNode(node) : resumeConversation(scope, { agent, id }));
  return (
    <Command.Item
      value={`conversation/${agent}/${id}`}
      className="menu-item palette-hit"
      title={folder ?? undefined}
      disabled={isOutside || isStale}
      onSelect={() => onChoose(go)}
    >
      {node ? <StatusMark status={status} /> : <MessagesSquare />}
      <span className="palette-title truncate">{node ? names.short(node) : (title ?? id)}</span>
      <span className="caption">{isOutside ? OPEN_OUTSIDE : node ? "Go to" : "Resume"}</span>
      <Excerpt {...match} />
      <span className="palette-line caption truncate">
        {joinFacts(DAY.format(at), label, project ?? folder)}
      </span>
    </Command.Item>
  );
}

/** For within the palette's list. */
export function ConversationHits({ reply, isStale, onChoose }: Found & Choosing) {
  const { relay } = useScope().supervisor;
  if (!reply?.ok || reply.matches.length === 0) return null;
  return (
    <Command.Group heading={relay ? `In conversations on ${relay.destination}` : "In conversations"}>
      {reply.matches.map((match) => (
        <Hit
          key={`${match.agent}/${match.conversation}`}
          match={match}
          isStale={isStale}
          onChoose={onChoose}
        />
      ))}
    </Command.Group>
  );
}

function remarkOn({ reply, isStale, reading }: Found, machine: string): string | null {
  if (!reply || isStale) return reading ? "Searching conversations…" : null;
  if (!reply.ok) return null;
  if (reply.more) return `These are the newest ${MOST_SHOWN} conversations. Add a word to find older ones.`;
  if (reply.matches.length > 0 || !reply.complete) return null;
  return reading ? "Searching conversations…" : `No conversation on ${machine} holds that.`;
}

/** For below the list. */
export function ConversationRemarks(found: Found) {
  const remark = remarkOn(found, useScope().supervisor.relay?.destination ?? "this machine");
  return (
    <div className="palette-remarks">
      <FailureMessage title="Could not search the conversations" reply={found.reply} />
      {found.reply?.ok && <IndexCoverage {...found.reply} />}
      {remark && <p className="list-remark">{remark}</p>}
    </div>
  );
}
