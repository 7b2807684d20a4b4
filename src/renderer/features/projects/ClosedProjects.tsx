import { Archive, Trash2 } from "lucide-react";
import { Popover } from "radix-ui";
import { plural } from "../../../protocol/format.ts";
import type { Project } from "../../../protocol/workspace.ts";
import { deleteProject } from "../../actions/end.ts";
import { usePlace, useWorkspace } from "../../supervisor/context.ts";
import { IconButton } from "../../ui/IconButton.tsx";
import { usePopover } from "../../ui/use-popover.ts";
import { useScope } from "../../window/context.tsx";

export function ClosedProjects() {
  const closed = useWorkspace((workspace) => workspace.projects).filter((project) => !project.open);
  return closed.length > 0 && <ClosedProjectsMenu closed={closed} />;
}

function ClosedProjectsMenu({ closed }: { closed: Project[] }) {
  const { open, setOpen, onCloseAutoFocus } = usePopover();
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger className="button quiet">
        <Archive /> {plural(closed.length, "closed project")}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="floating menu closed-projects"
          aria-label="Closed projects"
          align="end"
          sideOffset={6}
          collisionPadding={8}
          onCloseAutoFocus={onCloseAutoFocus}
        >
          <ul>
            {closed.map((project) => (
              <ClosedProject key={project.id} project={project} />
            ))}
          </ul>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function ClosedProject({ project }: { project: Project }) {
  const scope = useScope();
  const place = usePlace(project);
  const nodeCount = useWorkspace(({ nodes }) => nodes.filter((node) => node.projectId === project.id).length);
  return (
    <li className="closed-project">
      <div className="closed-project-text">
        <p className="truncate">{project.name}</p>
        <p className="truncate muted" title={place}>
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
