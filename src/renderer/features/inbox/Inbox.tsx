import { Inbox as InboxIcon } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { useStore } from "zustand";
import { UnlistedMachines } from "../../parts/machine.tsx";
import { Choice } from "../../ui/controls.tsx";
import { Placeholder } from "../../ui/Placeholder.tsx";
import { isPhone } from "../../ui/platform.ts";
import { ScopeProvider, useScope } from "../../window/context.tsx";
import { useJoinedProjects } from "../../window/joined-projects.ts";
import { useAreSessionsRead } from "../../window/joined-sessions.ts";
import { BulkButtons } from "./bulk-buttons.tsx";
import { Detail } from "./Detail.tsx";
import { InboxList } from "./InboxList.tsx";
import { ProjectTokens } from "./ProjectTokens.tsx";
import { useOrder } from "./use-order.ts";
import "./inbox.css";

const ALL = "";

export function Inbox() {
  const loaded = useAreSessionsRead();
  const projects = useJoinedProjects();
  const { inboxPlace } = useScope();
  const wanted = useStore(inboxPlace, ({ projectKey }) => projectKey);
  const only = projects.find(({ key }) => key === wanted);
  const order = useOrder(only);
  const chosen = order.sessions.get(order.chosenKey ?? "");
  /** Where there is room for only one of the two, the detail is shown in place of the list. */
  const [opened, setOpened] = useState<{ byKey: boolean } | null>(null);
  const isOpen = opened !== null && chosen !== undefined;
  const [list, detail] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];

  useEffect(() => {
    if (!isOpen) list.current?.focus({ preventScroll: true });
    else if (opened.byKey)
      (detail.current?.querySelector<HTMLElement>("[data-first]") ?? detail.current)?.focus();
  }, [isOpen, opened]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Escape" || event.nativeEvent.isComposing) return;
    setOpened(null);
    list.current?.focus({ preventScroll: true });
  }

  return (
    <section className="inbox column" aria-label="Inbox" data-open={isOpen}>
      <header className="inbox-bar row">
        <Choice
          label="Show"
          options={[
            [ALL, "All projects"],
            ...projects.map(({ key, label }): [string, string] => [key, label]),
          ]}
          value={only?.key ?? ALL}
          onChange={(projectKey) => inboxPlace.setState({ projectKey })}
        />
        <ProjectTokens projects={only ? [only] : projects} />
        <span className="inbox-held caption truncate">
          {order.isBehind && "The order is held while you are in the list."}
        </span>
        {!isPhone() && <BulkButtons />}
      </header>
      {order.lines.length === 0 && (
        <p className="list-remark">{loaded ? "No sessions." : "Reading sessions…"}</p>
      )}
      <div className="inbox-panes">
        <InboxList ref={list} order={order} onOpen={(byKey) => setOpened({ byKey })} />
        <section
          ref={detail}
          className="inbox-detail column"
          aria-label="Chosen session"
          tabIndex={-1}
          onKeyDown={onKeyDown}
        >
          {chosen ? (
            <ScopeProvider key={chosen.key} scope={chosen.scope}>
              <Detail status={chosen.status} onBack={() => setOpened(null)} />
            </ScopeProvider>
          ) : (
            <Placeholder
              icon={InboxIcon}
              title="Choose a session"
              text="↑ and ↓ choose one, and Enter goes to its reply. Reading wakes nothing."
            />
          )}
        </section>
      </div>
      <UnlistedMachines />
    </section>
  );
}
