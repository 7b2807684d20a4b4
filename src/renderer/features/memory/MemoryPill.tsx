import { Clock, MemoryStick, OctagonAlert, TriangleAlert } from "lucide-react";
import { Popover } from "radix-ui";
import { useRef, useState } from "react";
import { useStore } from "zustand";
import { useConnection, useMachine, useMachineName } from "../../supervisor/context.ts";
import { isDown, isRemote } from "../../supervisor/machines.ts";
import { isInModal } from "../../ui/Modal.tsx";
import { useClock } from "../../ui/time.ts";
import { usePopover } from "../../ui/use-popover.ts";
import { useCommand, useScope } from "../../window/context.tsx";
import { useLastSeen } from "../../window/reach.ts";
import { describeCounts, describeUse, useBudget } from "./budget.ts";
import { type FreeSheetSlot, MemoryPanel } from "./MemoryPanel.tsx";
import { describeAge, usageOf, WITHHELD } from "./usage.ts";
import "./pill.css";

const LEVELS = {
  normal: { tone: "", icon: null, description: "Memory in use" },
  high: { tone: "warning", icon: <TriangleAlert />, description: "Memory in use: 75% or more" },
  critical: { tone: "failure", icon: <OctagonAlert />, description: "Memory in use: 90% or more" },
};

export function MemoryPill({ machine, FreeSheet }: { machine: string; FreeSheet: FreeSheetSlot }) {
  const { supervisor, confirmation } = useScope();
  const isWithheld = useConnection(({ access }) => access === "project");
  const reading = useStore(supervisor.readings, (readings) => (isWithheld ? undefined : readings[machine]));
  const { open, setOpen, toggle, leave, onCloseAutoFocus } = usePopover();
  useCommand("memory", toggle);
  const [freeing, setFreeing] = useState(false);
  useCommand(
    "free",

    () => {
      setOpen(true);
      setFreeing(true);
    },
  );
  if (freeing && !open) setFreeing(false);
  const pill = useRef<HTMLButtonElement>(null);
  const panel = useRef<HTMLDivElement>(null);

  const usage = reading?.memory ? usageOf(reading.memory) : null;
  const { tone, icon, description } = LEVELS[usage?.level ?? "normal"];
  const name = useMachineName(machine);
  const isElsewhere = supervisor.isElsewhere(machine);
  const link = useMachine(machine);
  // A supervisor polls only its own machine.
  const readAge = useClock((nowMs) =>
    isRemote(machine) && reading?.memory ? describeAge(reading.readAt, nowMs) : null,
  );
  const age = useLastSeen() ?? readAge;

  const budget = useBudget(machine);
  const use = budget && describeUse(budget);
  const ofBudget =
    budget &&
    budget.mode !== "off" &&
    [use && `Budget: ${use}`, describeCounts(budget)].filter(Boolean).join(" · ");
  const queue = budget?.queue ?? [];
  const isStuck = queue.some((each) => each.isStuck);
  const queued = queue.length > 0 && `${queue.length} queued`;

  function onOpenAutoFocus(event: Event) {
    event.preventDefault();
    panel.current?.focus();
  }

  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger
        ref={pill}
        className={`pill ${tone}`}
        data-level={isWithheld ? "withheld" : (usage?.level ?? "none")}
        data-unreachable={link && isDown(link)}
        aria-label={
          isElsewhere
            ? undefined
            : [usage?.text ?? "Memory: no reading", ofBudget, queued].filter(Boolean).join(" ")
        }
        title={isWithheld ? WITHHELD : (link?.reason ?? reading?.reason ?? description)}
      >
        <MemoryStick className="pill-icon" />
        {isElsewhere && <span className="pill-machine truncate">{name}</span>}
        {usage ? (
          <span className="pill-reveal">
            <span className="pill-figure figure">{usage.text}</span>
          </span>
        ) : (
          <span className="pill-mark">{isWithheld ? "memory not available" : "no reading"}</span>
        )}
        {ofBudget && (
          <span className="pill-reveal pill-budget">
            <span className="pill-figure figure"> {ofBudget}</span>
          </span>
        )}
        {queued && (
          <span className={`pill-mark pill-queue figure ${isStuck ? "warning" : ""}`}>
            {isStuck ? <TriangleAlert /> : <Clock />} {queued}
          </span>
        )}
        {age && <span className="pill-mark pill-age">{age}</span>}
        {icon && <span className="pill-mark">{icon}</span>}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          ref={panel}
          className="floating panel column"
          aria-label="Session memory"
          side="top"
          align="start"
          sideOffset={8}
          collisionBoundary={pill.current?.closest(".stage")}
          collisionPadding={{ top: 8, left: 8, right: 8, bottom: 8 }}
          onOpenAutoFocus={onOpenAutoFocus}
          onCloseAutoFocus={onCloseAutoFocus}
          onFocusOutside={(event) => event.preventDefault()}
          // A confirmation may already be gone when its click is judged.
          onPointerDownOutside={(event) =>
            (isInModal(event) || confirmation.getState()) && event.preventDefault()
          }
        >
          <MemoryPanel
            machine={machine}
            FreeSheet={FreeSheet}
            frame={panel}
            freeing={freeing}
            onFreeing={setFreeing}
            onTravel={leave}
          />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
