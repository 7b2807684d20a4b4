import { Command } from "cmdk";
import { Search, TextSearch } from "lucide-react";
import { useRef, useState } from "react";
import { LIMITS } from "../../../protocol/limits.ts";
import { useMayChange } from "../../supervisor/context.ts";
import { Modal } from "../../ui/Modal.tsx";
import { ScopeProvider, useScope, useScopes } from "../../window/context.tsx";
import { ConversationHits, ConversationRemarks, useConversationHits } from "./ConversationHits.tsx";
import { type Entry, useEntries } from "./entries.tsx";
import { rank } from "./rank.ts";
import { TextHits } from "./TextHits.tsx";
import "./palette.css";

const MOST_SHOWN = 60;

/** It searches only one supervisor, so that what is typed here reaches no host but the one in front. */
export function Palette({ onClose }: { onClose(): void }) {
  const [own, home] = [useScope(), useScopes((scopes) => scopes.home)];
  // Once, since a link that drops must not take away what has been typed.
  const [searched] = useState(useMayChange() ? own : home);
  const entries = useEntries();
  return (
    <ScopeProvider scope={searched}>
      <Searcher entries={entries} onClose={onClose} />
    </ScopeProvider>
  );
}

function useSearchedSessions(): string {
  const { relay } = useScope().supervisor;
  const hasRelays = useScopes(({ all }) => all.length > 1);
  if (relay) return `the sessions on ${relay.destination}`;
  return hasRelays ? "all sessions but those of relays" : "all sessions";
}

function Searcher({ entries, onClose }: { entries: Entry[]; onClose(): void }) {
  const [query, setQuery] = useState("");
  const [searched, setSearched] = useState<string | null>(null);
  const [highlighted, setHighlighted] = useState("");

  const chosen = useRef<() => unknown>(undefined);
  const sessions = useSearchedSessions();
  const text = query.trim();
  const found = useConversationHits(text);
  const conversations = <ConversationHits {...found} onChoose={choose} />;

  function choose(action: () => unknown) {
    chosen.current = action;
    onClose();
  }

  function search() {
    setSearched(text);
    // With nothing highlighted, the list takes the first hit that arrives.
    setHighlighted("");
  }

  // The action runs once the focus is back where it was, so that it can send the focus elsewhere.
  function afterClose(returnFocus: () => void) {
    returnFocus();
    chosen.current?.();
  }

  return (
    <Modal title="Command palette" className="palette" width={600} onClose={onClose} afterClose={afterClose}>
      <Command
        label="Command palette"
        shouldFilter={false}
        loop
        value={highlighted}
        onValueChange={setHighlighted}
      >
        <div className="palette-field row">
          <Search />
          <Command.Input
            placeholder="Go to a session, run a command, or search all text"
            maxLength={LIMITS.titleLength}
            value={query}
            onValueChange={(typed) => {
              setQuery(typed);
              setSearched(null);
            }}
          />
        </div>
        {searched !== null && (
          <TextHits text={searched} onChoose={choose}>
            {conversations}
          </TextHits>
        )}
        {searched === null && (
          <Command.List label="Sessions and commands">
            {rank(entries, text)
              .slice(0, MOST_SHOWN)
              .map(({ id, icon, label, details, keys, run }) => (
                <Command.Item key={id} value={id} className="menu-item" onSelect={() => choose(run)}>
                  {icon}
                  <span className="truncate">{label}</span>
                  <span className="palette-details caption truncate">{details}</span>
                  {keys && <kbd>{keys}</kbd>}
                </Command.Item>
              ))}
            {text !== "" && (
              <Command.Item value="search" className="menu-item" onSelect={search}>
                <TextSearch />
                <span className="truncate">
                  Search the text of {sessions} for “{text}”
                </span>
              </Command.Item>
            )}
            {conversations}
          </Command.List>
        )}
        <ConversationRemarks {...found} />
      </Command>
    </Modal>
  );
}
