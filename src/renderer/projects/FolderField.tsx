import { Folder } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useState } from "react";
import { LIMITS } from "../../protocol/limits.ts";
import type { ReplyOf } from "../../protocol/operations.ts";
import { call } from "../connection/connection.ts";

type Props = { machine: string; path: string; onChange(path: string): void };
type Completion = { path: string; reply: ReplyOf<"folder.complete"> };

const lastName = (folder: string) => folder.split("/").findLast((part) => part !== "") ?? "";

export function FolderField({ machine, path, onChange }: Props) {
  const id = useId();
  const [completion, setCompletion] = useState<Completion | null>(null);
  const [highlighted, setHighlighted] = useState(-1);
  const names = completion?.reply.ok ? completion.reply.folders.map(lastName) : [];

  useEffect(() => {
    let current = true;
    const asked = path || "/";
    void call("folder.complete", { machine, path: asked }).then((reply) => {
      if (!current) return;
      setCompletion({ path: asked, reply });
      setHighlighted(-1);
    });
    return () => {
      current = false;
    };
  }, [machine, path]);

  /** Keeps the folder above as the user wrote it, `~` included. */
  function choose(name: string) {
    const typed = completion?.path ?? path;
    const above = typed === "~" ? "~/" : typed.slice(0, typed.lastIndexOf("/") + 1);
    setHighlighted(-1);
    onChange(`${above}${name}/`);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      const next = Math.max(
        -1,
        Math.min(names.length - 1, highlighted + (event.key === "ArrowDown" ? 1 : -1)),
      );
      setHighlighted(next);
      document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
      return;
    }
    const tab = event.key === "Tab" && !event.shiftKey;
    const onlyMatch = tab && names.length === 1 && !path.endsWith("/") ? names[0] : undefined;
    const name = names[highlighted] ?? onlyMatch;
    if (name !== undefined && (tab || event.key === "Enter")) {
      event.preventDefault();
      choose(name);
    }
  }

  return (
    <div className="field">
      <label htmlFor={id}>Folder</label>
      <input
        id={id}
        className="text-field folder-path"
        role="combobox"
        aria-autocomplete="list"
        aria-expanded={names.length > 0}
        aria-controls={`${id}-list`}
        aria-activedescendant={highlighted >= 0 ? `${id}-${highlighted}` : undefined}
        autoCapitalize="off"
        autoComplete="off"
        spellCheck={false}
        maxLength={LIMITS.folderLength}
        value={path}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="folder-list" tabIndex={-1}>
        <div id={`${id}-list`} role="listbox" aria-label="Matching folders">
          {names.map((name, index) => (
            <div
              key={name}
              id={`${id}-${index}`}
              className="menu-item"
              role="option"
              tabIndex={-1}
              aria-selected={index === highlighted}
              onMouseDown={(event) => {
                event.preventDefault();
                choose(name);
              }}
            >
              <Folder className="muted" /> <span className="truncate">{name}</span>
            </div>
          ))}
        </div>
        {completion && names.length === 0 && (
          <p className="folder-list-empty">
            {completion.reply.ok ? "No further folders." : completion.reply.reason}
          </p>
        )}
      </div>
    </div>
  );
}
