import { Bot, ChevronDown, RefreshCw } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useRef } from "react";
import type { Project } from "../../../protocol/workspace.ts";
import { addAgent } from "../../actions/start.ts";
import { useRead } from "../../supervisor/use-read.ts";
import { FailureMessage } from "../../ui/Message.tsx";
import { MenuContent } from "../../ui/menus.tsx";
import { useScope } from "../../window/context.tsx";

export function NewAgentMenu({ project }: { project: Project }) {
  const scope = useScope();
  const started = useRef(false);

  function keepFocusForTerminal(event: Event) {
    if (started.current) event.preventDefault();
    started.current = false;
  }

  function start(agent: string) {
    started.current = true;
    void addAgent(scope, project, agent);
  }

  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger className="button">
        <Bot /> New agent <ChevronDown />
      </DropdownMenu.Trigger>
      <MenuContent
        style={{ maxWidth: 320 }}
        align="end"
        sideOffset={6}
        onCloseAutoFocus={keepFocusForTerminal}
      >
        <InstalledAgents machine={project.machine} onChoose={start} />
      </MenuContent>
    </DropdownMenu.Root>
  );
}

function InstalledAgents({ machine, onChoose }: { machine: string; onChoose(agent: string): void }) {
  const { reply, reading, refresh } = useRead("agent.installed", { machine }, { refresh: true });

  function lookAgain(event: Event) {
    event.preventDefault();
    void refresh();
  }

  return (
    <>
      {!reply && <p className="list-remark">Looking for agents…</p>}
      <FailureMessage title="Could not look for agents" reply={reply} />
      {reply?.ok && reply.agents.length === 0 && (
        <p className="list-remark">No agent is on your login shell’s PATH.</p>
      )}
      {reply?.ok &&
        reply.agents.map(({ name, label }) => (
          <DropdownMenu.Item key={name} className="menu-item" onSelect={() => onChoose(name)}>
            <span className="truncate">{label}</span>
          </DropdownMenu.Item>
        ))}
      <DropdownMenu.Separator className="menu-separator" />
      <DropdownMenu.Item className="menu-item" onSelect={lookAgain}>
        <RefreshCw className={reading ? "muted spinning" : "muted"} /> Look again
      </DropdownMenu.Item>
    </>
  );
}
