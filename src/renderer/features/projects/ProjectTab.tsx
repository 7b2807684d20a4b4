import { Archive, ChevronDown, Pencil, Trash2 } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useEffect, useRef, useState } from "react";
import { LIMITS } from "../../../protocol/limits.ts";
import type { Project } from "../../../protocol/workspace.ts";
import { deleteProject } from "../../actions/end.ts";
import { LinkMark } from "../../parts/machine.tsx";
import { usePlace } from "../../supervisor/context.ts";
import { Button } from "../../ui/Button.tsx";
import { MenuContent, MenuItem } from "../../ui/menus.tsx";
import { RenameField } from "../../ui/RenameField.tsx";
import { useCommand, useScope } from "../../window/context.tsx";
import { MachineMenuItems } from "./MachineMenuItems.tsx";

export function ProjectTab({ project, active }: { project: Project; active: boolean }) {
  const scope = useScope();
  const { id: projectId, name } = project;
  const place = usePlace(project);
  const tab = useRef<HTMLLIElement>(null);
  const menuButton = useRef<HTMLButtonElement>(null);
  const renameChosen = useRef(false);
  const [menuOpen, setMenuOpen] = useState(false);
  const [renaming, setRenaming] = useState(false);
  const close = () =>
    scope.callOrReport("Could not close the project", "project.update", { projectId, open: false });
  const remove = () => deleteProject(scope, project);
  useCommand("delete-project", active && remove);
  useCommand("rename-project", active && (() => setRenaming(true)));
  useCommand("close-project", active && close);

  useEffect(() => {
    if (active) tab.current?.scrollIntoView({ inline: "nearest", block: "nearest" });
  }, [active]);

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
          onRename={(name) =>
            scope.callOrReport("Could not rename the project", "project.update", { projectId, name })
          }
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
