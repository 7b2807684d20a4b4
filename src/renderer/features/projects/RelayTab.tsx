import { ChevronDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useEffect, useRef } from "react";
import { LOCAL } from "../../../protocol/places.ts";
import { LinkMark } from "../../parts/machine.tsx";
import { ViewOnlyMark } from "../../parts/marks.tsx";
import { useIsAway, useMachineName } from "../../supervisor/context.ts";
import { Button } from "../../ui/Button.tsx";
import { MenuContent } from "../../ui/menus.tsx";
import { useScope } from "../../window/context.tsx";
import { MachineMenuItems } from "./MachineMenuItems.tsx";

/** Stands for a relay that has no project. */
export function RelayTab({ active }: { active: boolean }) {
  const { navigation } = useScope();
  const tab = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (active) tab.current?.scrollIntoView({ inline: "nearest", block: "nearest" });
  }, [active]);
  return (
    <li ref={tab} className="project-tab" data-active={active} data-unreachable={useIsAway()}>
      <Button
        className="project-tab-name truncate"
        aria-current={active ? "page" : undefined}
        onClick={() => navigation.showTab(null)}
      >
        {useMachineName(LOCAL)}
      </Button>
      <LinkMark machine={LOCAL} />
      <ViewOnlyMark />
      <RelayMenu />
    </li>
  );
}

export function RelayMenu() {
  const { relay } = useScope().supervisor;
  if (!relay) return null;
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger className="icon-button" aria-label={`Actions for ${relay.destination}`}>
        <ChevronDown />
      </DropdownMenu.Trigger>
      <MenuContent align="start" sideOffset={8}>
        <MachineMenuItems machine={LOCAL} />
      </MenuContent>
    </DropdownMenu.Root>
  );
}
