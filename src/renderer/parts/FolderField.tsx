import { Command } from "cmdk";
import { Folder } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { LIMITS } from "../../protocol/limits.ts";
import { useRead } from "../supervisor/use-read.ts";
import "./folder-field.css";

type Props = { machine: string; path: string; onChange(path: string): void };

/** The list always highlights an item. This unseen first one stands for the path as it is typed. */
const AS_TYPED = "/";

/** The field opens with a folder in it, and a whole path that is typed or pasted after that replaces it. */
const BEFORE_A_NEW_START = /^.*\/(?=~\/)|^~\/(?=\/)/;

const lastName = (folder: string) => folder.split("/").findLast((part) => part !== "") ?? "";

/** The list trims its values, and two names can differ by a space alone. */
const itemOf = encodeURIComponent;

export function FolderField({ machine, path, onChange }: Props) {
  const { reply, asked } = useRead("machine.completeFolder", { machine, path: path || "/" });
  const [highlighted, setHighlighted] = useState(AS_TYPED);
  const names = reply?.ok ? reply.folders.map(lastName) : [];
  const asTyped = useRef<HTMLDivElement>(null);
  // By a click, since the list would otherwise go on naming the last item to screen readers.
  const unpick = () => asTyped.current?.click();
  useEffect(unpick, [reply]);

  function change(next: string) {
    unpick();
    onChange(next);
  }

  /** Keeps the folder above as the user wrote it, `~` included. */
  function choose(name: string) {
    const typed = asked?.path ?? path;
    const above = typed === "~" ? "~/" : typed.slice(0, typed.lastIndexOf("/") + 1);
    change(`${above}${name}/`);
  }

  function onKeyDown(event: KeyboardEvent) {
    const { key, shiftKey } = event;
    const picked = names.find((name) => itemOf(name) === highlighted);
    // The list would take these from the caret and from the form.
    if (key === "Home" || key === "End" || (key === "Enter" && picked === undefined)) event.stopPropagation();
    const name = picked ?? (names.length === 1 && !path.endsWith("/") ? names[0] : undefined);
    if (key !== "Tab" || shiftKey || name === undefined) return;
    event.preventDefault();
    choose(name);
  }

  return (
    <Command
      className="field"
      label="Folder"
      shouldFilter={false}
      vimBindings={false}
      disablePointerSelection
      value={highlighted}
      onValueChange={setHighlighted}
    >
      {/* biome-ignore lint/a11y/noLabelWithoutControl: Command.Input is one */}
      <label className="field">
        Folder
        <Command.Input
          data-first
          className="text-field command folder-path"
          autoCapitalize="off"
          maxLength={LIMITS.folderLength}
          value={path}
          onValueChange={(typed) => change(typed.replace(BEFORE_A_NEW_START, ""))}
          onKeyDown={onKeyDown}
        />
      </label>
      <div className="folder-list" tabIndex={-1}>
        <Command.List label="Matching folders" onMouseDown={(event) => event.preventDefault()}>
          <Command.Item ref={asTyped} value={AS_TYPED} aria-hidden />
          {names.map((name) => (
            <Command.Item key={name} value={itemOf(name)} className="menu-item" onSelect={() => choose(name)}>
              <Folder className="muted" /> <span className="truncate">{name}</span>
            </Command.Item>
          ))}
        </Command.List>
        {reply && names.length === 0 && (
          <p className="folder-list-empty">{reply.ok ? "No further folders." : reply.reason}</p>
        )}
      </div>
    </Command>
  );
}
