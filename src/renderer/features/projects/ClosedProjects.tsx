import { Archive, Trash2 } from "lucide-react";
import { Popover } from "radix-ui";
import { plural } from "../../../protocol/format.ts";
import type { Project } from "../../../protocol/workspace.ts";
import { deleteProject } from "../../actions/end.ts";
import { useMayChange, useNames, usePlace, useWorkspace } from "../../supervisor/context.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { PopoverMenu } from "../../ui/menus.tsx";
import { EachScope, useInEachScope, useScope } from "../../window/context.tsx";

export function ClosedProjects() {
  const count = useInEachScope(
    ({ supervisor }) => supervisor.workspace,
    ({ projects }) => projects,
  )
    .flat()
    .filter(({ open }) => !open).length;
  if (count === 0) return null;
  const label = plural(count, "closed project");
  return (
    <PopoverMenu
      label="Closed projects"
      className="closed-projects"
      trigger={
        <Button look="quiet" aria-label={label} title={label}>
          <Archive /> <span className="when-wide">{label}</span>
        </Button>
      }
    >
      <ul>
        <EachScope>
          <ClosedOfScope />
        </EachScope>
      </ul>
    </PopoverMenu>
  );
}

function ClosedOfScope() {
  const closed = useWorkspace((workspace) => workspace.projects).filter((project) => !project.open);
  return closed.map((project) => <ClosedProject key={project.id} project={project} />);
}

function ClosedProject({ project }: { project: Project }) {
  const scope = useScope();
  const [name, place] = [useNames().project(project), usePlace(project)];
  const mayChange = useMayChange();
  const loaded = useWorkspace((workspace) => workspace.loaded);
  const nodeCount = useWorkspace(({ nodes }) => nodes.filter((node) => node.projectId === project.id).length);
  return (
    <li className="closed-project row">
      <div className="list-text">
        <p className="truncate">{name}</p>
        <p className="caption truncate" title={place}>
          {loaded ? `${plural(nodeCount, "terminal")} · ${place}` : place}
        </p>
      </div>
      <Popover.Close
        className="button small"
        aria-label={`Reopen ${name}`}
        onClick={() => scope.navigation.showProject(project.id)}
      >
        Reopen
      </Popover.Close>
      {mayChange && (
        <Popover.Close asChild>
          <IconButton
            icon={Trash2}
            className="destructive"
            label={`Delete ${name}`}
            onClick={() => deleteProject(scope, project)}
          />
        </Popover.Close>
      )}
    </li>
  );
}
