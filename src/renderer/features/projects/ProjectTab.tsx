import { Archive, ChevronDown, CodeXml, Pencil, Plug, ServerOff, Trash2, Unplug } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useEffect, useRef, useState } from "react";
import { LIMITS } from "../../../protocol/limits.ts";
import type { Project } from "../../../protocol/workspace.ts";
import { openInEditor } from "../../actions/editor.ts";
import { deleteProject } from "../../actions/end.ts";
import { connectMachine, disconnectMachine, forgetMachine } from "../../actions/machines.ts";
import { connectLabel, LINKS, LinkMark } from "../../parts/machine.tsx";
import { useMachine, useMachineName, usePlace } from "../../supervisor/context.ts";
import { isDown, isRemote } from "../../supervisor/machines.ts";
import { Button } from "../../ui/Button.tsx";
import { MenuContent, MenuItem } from "../../ui/menus.tsx";
import { RenameField } from "../../ui/RenameField.tsx";
import { useCommand, useScope } from "../../window/context.tsx";
import type { Scope } from "../../window/scope.ts";

export function ProjectTab({ project, active }: { project: Project; active: boolean }) {
  const scope = useScope();
  const { id: projectId, name } = project;
  const place = usePlace(project);
  const tab = useRef<HTMLLIElement>(null);
  const menuButton = useRef<HTMLButtonElement>(null);
  const renameChosen = useRef(false);
  const [menuOpen, setMenuOpen] = useState(false);
  const [renaming, setRenaming] = useState(false);
  const update = (verb: string, changes: { name?: string; open?: false }) =>
    scope.callOrReport(`Could not ${verb} the project`, "project.update", { projectId, ...changes });
  const close = () => update("close", { open: false });
  const remove = () => deleteProject(scope, project);
  const edit = () => openInEditor(scope, { machine: project.machine, path: project.folder });
  useCommand("open-editor", active && edit);
  useCommand("delete-project", active && remove);
  useCommand("rename-project", active && (() => setRenaming(true)));
  useCommand("close-project", active && close);

  // The words for a link that is down make the tab wider.
  const link = useMachine(project.machine)?.link;
  useEffect(() => {
    if (active) tab.current?.scrollIntoView({ inline: "nearest", block: "nearest" });
  }, [active, link]);

  // The menu holds on to the focus until it has closed, so the field can only appear then.
  function chooseRename() {
    renameChosen.current = true;
  }

  function afterMenuClosed(event: Event) {
    if (!renameChosen.current) return;
    renameChosen.current = false;
    event.preventDefault();
    setRenaming(true);
  }

  return (
    <li ref={tab} className="project-tab" data-active={active}>
      {renaming ? (
        <RenameField
          maxLength={LIMITS.titleLength}
          label="Project name"
          name={name}
          onRename={(name) => update("rename", { name })}
          onClose={(by) => {
            setRenaming(false);
            if (by === "key") menuButton.current?.focus();
          }}
        />
      ) : (
        <Button
          className="project-tab-name truncate"
          aria-current={active ? "page" : undefined}
          title={place}
          onClick={() => scope.navigation.showProject(projectId)}
          onDoubleClick={() => setRenaming(true)}
          onContextMenu={(event) => {
            event.preventDefault();
            setMenuOpen(true);
          }}
        >
          {name}
        </Button>
      )}
      <LinkMark machine={project.machine} />
      <DropdownMenu.Root open={menuOpen} onOpenChange={setMenuOpen} modal={false}>
        <DropdownMenu.Trigger ref={menuButton} className="icon-button" aria-label={`Actions for ${name}`}>
          <ChevronDown />
        </DropdownMenu.Trigger>
        <MenuContent align="start" sideOffset={8} onCloseAutoFocus={afterMenuClosed}>
          <MenuItem icon={CodeXml} label="Open in editor" onSelect={edit} />
          <MenuItem icon={Pencil} label="Rename" onSelect={chooseRename} />
          <MenuItem icon={Archive} label="Close" hint="keeps its sessions" onSelect={close} />
          <DropdownMenu.Separator className="menu-separator" />
          <MenuItem icon={Trash2} label="Delete" hint="ends its sessions" tone="failure" onSelect={remove} />
          <MachineMenuItems machine={project.machine} />
        </MenuContent>
      </DropdownMenu.Root>
    </li>
  );
}

function MachineMenuItems({ machine }: { machine: string }) {
  const scope = useScope();
  const status = useMachine(machine);
  const name = useMachineName(machine);
  if (!status || !isRemote(machine)) return null;
  const { link } = status;
  const stalled = isDown(status) && link !== "connecting";
  const on = (action: (scope: Scope, machine: string) => unknown) => () => action(scope, machine);
  return (
    <DropdownMenu.Group aria-label={name}>
      <DropdownMenu.Separator className="menu-separator" />
      <DropdownMenu.Label className="list-remark machine-menu-label truncate">
        {name}: {LINKS[link].text}
      </DropdownMenu.Label>
      {stalled && <MenuItem icon={Plug} label={connectLabel(link)} onSelect={on(connectMachine)} />}
      {link !== "off" && (
        <MenuItem
          icon={Unplug}
          label="Disconnect"
          hint="keeps its sessions"
          onSelect={on(disconnectMachine)}
        />
      )}
      {stalled && (
        <MenuItem
          icon={ServerOff}
          label="Forget machine…"
          hint="ends nothing"
          tone="failure"
          onSelect={on(forgetMachine)}
        />
      )}
    </DropdownMenu.Group>
  );
}
