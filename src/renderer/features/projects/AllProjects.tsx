import { Check, ChevronsRight, Folder } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type RefObject, useEffect, useState } from "react";
import { MenuContent, MenuItem } from "../../ui/menus.tsx";
import { useActiveProject } from "../../window/context.tsx";
import { useJoinedProjects } from "../../window/joined-projects.ts";

function useOverflows(strip: RefObject<HTMLElement | null>, tabs: number): boolean {
  const [overflows, setOverflows] = useState(false);
  useEffect(() => {
    const element = strip.current;
    if (!element) return;
    const observer = new ResizeObserver(() => {
      setOverflows(element.scrollWidth > element.clientWidth);
      element.querySelector("[data-active=true]")?.scrollIntoView({ inline: "nearest", block: "nearest" });
    });
    for (const each of [element, ...element.children]) observer.observe(each);
    return () => observer.disconnect();
  }, [strip, tabs]);
  return overflows;
}

/** Lists every tab, for as long as some do not fit in their `strip`. */
export function AllProjects({ strip }: { strip: RefObject<HTMLElement | null> }) {
  const open = useJoinedProjects().filter(({ project }) => project.open);
  const active = useActiveProject();
  if (!useOverflows(strip, open.length)) return null;
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger
        className="button quiet figure all-projects"
        aria-label={`All ${open.length} projects`}
        title="All projects"
      >
        <ChevronsRight /> {open.length}
      </DropdownMenu.Trigger>
      <MenuContent align="end" sideOffset={8}>
        {open.map(({ key, scope, project, label }) => (
          <MenuItem
            key={key}
            icon={project === active ? Check : Folder}
            label={label}
            onSelect={() => scope.navigation.showProject(project.id)}
          />
        ))}
      </MenuContent>
    </DropdownMenu.Root>
  );
}
