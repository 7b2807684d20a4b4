import { Command } from "cmdk";
import { Search, TextSearch } from "lucide-react";
import { Dialog } from "radix-ui";
import { useRef, useState } from "react";
import { LIMITS } from "../../protocol/limits.ts";
import { useEntries } from "./entries.tsx";
import { rank } from "./rank.ts";
import { TextHits } from "./TextHits.tsx";
import "./palette.css";

const MOST_SHOWN = 60;

export function Palette({ onClose }: { onClose(): void }) {
  const [query, setQuery] = useState("");
  const [searched, setSearched] = useState<string | null>(null);
  const [highlighted, setHighlighted] = useState("");
  const [opener] = useState(document.activeElement);
  const chosen = useRef<() => unknown>(undefined);
  const entries = useEntries();
  const text = query.trim();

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
  function afterClosing(event: Event) {
    event.preventDefault();
    if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    chosen.current?.();
  }

  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="scrim" />
        <Dialog.Content
          className="floating dialog palette"
          aria-describedby={undefined}
          onCloseAutoFocus={afterClosing}
        >
          <Dialog.Title hidden>Command palette</Dialog.Title>
          <Command
            label="Command palette"
            shouldFilter={false}
            loop
            value={highlighted}
            onValueChange={setHighlighted}
          >
            <div className="palette-field">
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
            {searched !== null && <TextHits text={searched} onChoose={choose} />}
            {searched === null && (
              <Command.List label="Sessions and commands">
                {rank(entries, text)
                  .slice(0, MOST_SHOWN)
                  .map(({ id, icon, label, details, keys, run }) => (
                    <Command.Item key={id} value={id} className="menu-item" onSelect={() => choose(run)}>
                      {icon}
                      <span className="truncate">{label}</span>
                      <span className="palette-details truncate">{details}</span>
                      {keys && <kbd>{keys}</kbd>}
                    </Command.Item>
                  ))}
                {text !== "" && (
                  <Command.Item value="search" className="menu-item" onSelect={search}>
                    <TextSearch />
                    <span className="truncate">Search the text of all sessions for “{text}”</span>
                  </Command.Item>
                )}
              </Command.List>
            )}
          </Command>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
