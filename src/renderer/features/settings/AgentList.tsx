import { X } from "lucide-react";
import { type SyntheticEvent, useState } from "react";
import type { Settings } from "../../../protocol/settings.ts";
import { Button, IconButton } from "../../ui/Button.tsx";

type Agents = Settings["agents"];
type Props = { id: string; agents: Agents; onSave(agents: Agents): Promise<boolean> };

const EMPTY = { name: "", label: "" };

export function AgentList({ id, agents, onSave }: Props) {
  const [draft, setDraft] = useState(EMPTY);
  const name = draft.name.trim();
  const without = (unwanted: string) => agents.filter((agent) => agent.name !== unwanted);

  async function add(event: SyntheticEvent) {
    event.preventDefault();
    const added = { name, command: name, label: draft.label.trim() || undefined };
    if (await onSave([...without(name), added])) setDraft(EMPTY);
  }

  return (
    <div className="agent-list">
      {agents.map((agent) => (
        <div key={agent.name}>
          <span className="command truncate">{agent.command ?? agent.name}</span>
          <span className="truncate">{agent.label}</span>
          <IconButton
            icon={X}
            className="destructive"
            label={`Remove ${agent.label ?? agent.name}`}
            onClick={() => onSave(without(agent.name))}
          />
        </div>
      ))}
      <form onSubmit={add}>
        <input
          id={id}
          className="text-field"
          placeholder="Command"
          spellCheck={false}
          value={draft.name}
          onChange={({ target }) => setDraft({ ...draft, name: target.value })}
        />
        <input
          className="text-field"
          aria-label="Label of the agent"
          placeholder="Label (optional)"
          value={draft.label}
          onChange={({ target }) => setDraft({ ...draft, label: target.value })}
        />
        <Button type="submit" disabled={name === ""}>
          Add
        </Button>
      </form>
    </div>
  );
}
