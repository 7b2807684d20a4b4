import type { Outsider } from "../../../protocol/outside.ts";
import { nameOfOutsider } from "../../../protocol/outside-text.ts";
import { joinFacts, MemoryFigure } from "../../parts/figures.tsx";
import { ItemList } from "../../parts/ItemList.tsx";

export function OutsideList({ agents }: { agents: Outsider[] }) {
  const isMixed = new Set(agents.map(({ isScreenSeen }) => isScreenSeen)).size > 1;
  return (
    <ItemList label="Agents to bring in">
      {agents.map((agent) => {
        const { pid, label, where, folder, isScreenSeen, memoryBytes } = agent;
        const facts = joinFacts(
          isMixed && !isScreenSeen && "Screen not read",
          agent.task && label,
          where,
          folder,
        );
        return (
          <li key={pid}>
            <div className="item-line">
              <span className="item-text truncate" title={nameOfOutsider(agent)}>
                {nameOfOutsider(agent)}
              </span>
              <MemoryFigure bytes={memoryBytes} />
            </div>
            <p className="item-reason muted truncate" title={facts}>
              {facts}
            </p>
          </li>
        );
      })}
    </ItemList>
  );
}
