import { Archive, Bell, BellOff, ChevronDown, CodeXml, Pencil, Server, Trash2 } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useEffect, useRef, useState } from "react";
import { LIMITS } from "../../../protocol/limits.ts";
import { LOCAL } from "../../../protocol/places.ts";
import type { Project } from "../../../protocol/workspace.ts";
import { openInEditor } from "../../actions/editor.ts";
import { deleteProject } from "../../actions/end.ts";
import { enterProject } from "../../actions/nodes.ts";
import { LinkMark } from "../../parts/machine.tsx";
import { ViewOnlyMark } from "../../parts/marks.tsx";
import { useIsAway, useMachine, useMayChange, useNames, usePlace } from "../../supervisor/context.ts";
import { isRemote } from "../../supervisor/machines.ts";
import { Button } from "../../ui/Button.tsx";
import { reportOnFailure } from "../../ui/Message.tsx";
import { MenuContent, MenuItem } from "../../ui/menus.tsx";
import { RenameField } from "../../ui/RenameField.tsx";
import { useCommand, useScope } from "../../window/context.tsx";
import { MachineMenuItems } from "./MachineMenuItems.tsx";
import { TabMarks } from "./TabMarks.tsx";
import { useTabOrder } from "./use-tab-order.ts";

export function ProjectTab({ project, active }: { project: Project; active: boolean }) {
  const scope = useScope();
  const [projectId, name] = [project.id, useNames().project(project)];
  const place = usePlace(project);
  const tab = useRef<HTMLLIElement>(null);
  const menuButton = useRef<HTMLButtonElement>(null);
  const renameChosen = useRef(false);
  const [menuOpen, setMenuOpen] = useState(false);
  const [renaming, setRenaming] = useState(false);
  const relay = scope.supervisor.relay?.destination;
  const [isAway, mayChange] = [useIsAway(), useMayChange()];
  const rename = (name: string) =>
    scope.callOrReport("Could not rename the project", "project.update", { projectId, name });
  async function close() {
    const reply = await scope.navigation.setOpen(projectId, false);
    if (!reply.ok) scope.toasts.show(reportOnFailure("Could not close the project", reply));
  }
  const show = () => enterProject(scope, project);
  const remove = () => deleteProject(scope, project);
  const edit = () => openInEditor(scope, { machine: project.machine, path: project.folder });
  const toggleMuted = () =>
    scope.callOrReport("Could not change that", "project.update", { projectId, muted: !project.muted });
  const order = useTabOrder(projectId, active, !renaming);
  useCommand("mute-project", active && toggleMuted);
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
    <li ref={tab} className="project-tab" data-active={active} data-unreachable={isAway} {...order}>
      {renaming ? (
        <RenameField
          maxLength={LIMITS.titleLength}
          label="Project name"
          name={project.name}
          onRename={rename}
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
          onClick={show}
          onDoubleClick={() => setRenaming(mayChange)}
          onContextMenu={(event) => {
            event.preventDefault();
            setMenuOpen(true);
          }}
        >
          {name}
        </Button>
      )}
      {relay && (
        // biome-ignore lint/a11y: the keyboard has the name beside it
        <span className="chip tab-relay" title={`A project of the Moorage on ${relay}`} onClick={show}>
          <Server /> <span className="truncate">{relay}</span>
        </span>
      )}
      {(!relay || isAway || link !== "up" || isRemote(project.machine)) && (
        <LinkMark machine={isAway ? LOCAL : project.machine} />
      )}
      <ViewOnlyMark />
      <TabMarks project={project} />
      <DropdownMenu.Root open={menuOpen} onOpenChange={setMenuOpen} modal={false}>
        <DropdownMenu.Trigger
          ref={menuButton}
          className="icon-button"
          aria-label={`Actions for ${name}${relay ? ` on ${relay}` : ""}`}
        >
          <ChevronDown />
        </DropdownMenu.Trigger>
        <MenuContent align="start" sideOffset={8} onCloseAutoFocus={afterMenuClosed}>
          {mayChange && <MenuItem icon={CodeXml} label="Open in editor" onSelect={edit} />}
          {mayChange && <MenuItem icon={Pencil} label="Rename" onSelect={chooseRename} />}
          {mayChange && (
            <MenuItem
              icon={project.muted ? Bell : BellOff}
              label={project.muted ? "Unmute" : "Mute"}
              hint={project.muted ? "notifies again" : "no notifications"}
              onSelect={toggleMuted}
            />
          )}
          <MenuItem
            icon={Archive}
            label="Close"
            hint={relay ? "only on this computer" : "keeps its sessions"}
            onSelect={close}
          />
          {mayChange && (
            <>
              <DropdownMenu.Separator className="menu-separator" />
              <MenuItem
                icon={Trash2}
                label="Delete"
                hint="ends its sessions"
                tone="failure"
                onSelect={remove}
              />
              {isRemote(project.machine) && <MachineMenuItems machine={project.machine} />}
            </>
          )}
          <MachineMenuItems machine={LOCAL} />
        </MenuContent>
      </DropdownMenu.Root>
    </li>
  );
}
