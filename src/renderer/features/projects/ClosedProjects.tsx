import { Archive, Trash2 } from "lucide-react";
import { Popover } from "radix-ui";
import { plural } from "../../../protocol/format.ts";
import type { Project } from "../../../protocol/workspace.ts";
import { deleteProject } from "../../actions/end.ts";
import { usePlace, useWorkspace } from "../../supervisor/context.ts";
import { Button, IconButton } from "../../ui/Button.tsx";
import { PopoverMenu } from "../../ui/menus.tsx";
import { useScope } from "../../window/context.tsx";

export function ClosedProjects() {
  const closed = useWorkspace((workspace) => workspace.projects).filter((project) => !project.open);
  if (closed.length === 0) return null;
  return (
    <PopoverMenu
      label="Closed projects"
      className="closed-projects"
      trigger={
        <Button look="quiet">
          <Archive /> {plural(closed.length, "closed project")}
        </Button>
      }
    >
      <ul>
        {closed.map((project) => (
          <ClosedProject key={project.id} project={project} />
        ))}
      </ul>
    </PopoverMenu>
  );
}

function ClosedProject({ project }: { project: Project }) {
  const scope = useScope();
  const place = usePlace(project);
  const nodeCount = useWorkspace(({ nodes }) => nodes.filter((node) => node.projectId === project.id).length);
  return (
    <li className="closed-project row">
      <div className="list-text">
        <p className="truncate">{project.name}</p>
        <p className="caption truncate" title={place}>
          {plural(nodeCount, "terminal")} · {place}
        </p>
      </div>
      <Popover.Close
        className="button small"
        aria-label={`Reopen ${project.name}`}
        onClick={() => scope.navigation.showProject(project.id)}
      >
        Reopen
      </Popover.Close>
      <Popover.Close asChild>
        <IconButton
          icon={Trash2}
          className="destructive"
          label={`Delete ${project.name}`}
          onClick={() => deleteProject(scope, project)}
        />
      </Popover.Close>
    </li>
  );
}
