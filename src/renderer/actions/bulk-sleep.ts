import type { InputOf } from "../../protocol/operations.ts";
import type { Closing } from "../../protocol/status.ts";
import type { Status } from "../supervisor/status.ts";
import type { Report } from "../ui/Message.tsx";
import type { Scope } from "../window/scope.ts";

export const withAction = (plan: Closing[], action: Closing["action"]): Closing[] =>
  plan.filter((step) => step.action === action);

const explain = ({ supervisor }: Scope, steps: Closing[]): string[] =>
  steps.map((step) => `“${supervisor.nameOf(step)}”: ${step.reason}`);

/** A session that was confirmed and yet kept has changed since, or could not be put to sleep. */
function reportOnOutcome(scope: Scope, steps: Closing[]): Report {
  const kept = withAction(steps, "keep");
  const counts = `Put ${withAction(steps, "close").length} to sleep, deferred ${withAction(steps, "defer").length}`;
  return kept.length === 0
    ? { tone: "success", title: `${counts}.` }
    : { tone: "warning", title: `${counts}, kept ${kept.length}.`, details: explain(scope, kept) };
}

/** "Sleep idle" and "Sleep all". False if the user declined. */
export async function sleepInBulk(scope: Scope, which: InputOf<"closing.plan">["which"]): Promise<boolean> {
  const plan = await scope.callOrReport("Could not see what would sleep", "closing.plan", { which });
  if (!plan.ok) return true;

  const { relay, nameOfMachine } = scope.supervisor;
  // A relay's machines go by the names that this computer has for them.
  const closings = plan.closings.map((step) =>
    relay ? { ...step, machine: nameOfMachine(step.ref.machine) } : step,
  );
  const sessions = closings.filter(({ action }) => action !== "keep").map(({ ref }) => ref);
  if (sessions.length === 0) {
    const more = { summary: "Why each is kept", lines: explain(scope, closings) };
    scope.toasts.show({ tone: "quiet", title: "There is nothing to put to sleep.", more });
    return true;
  }
  if (!(await scope.confirmation.ask({ about: "bulk-sleep", plan: closings }))) return false;

  const done = await scope.callOrReport("Could not put them to sleep", "closing.run", { which, sessions });
  if (done.ok) scope.toasts.show(reportOnOutcome(scope, done.closings));
  return true;
}

export const cancelFinishing = ({ callOrReport }: Scope, statuses: Status[]) =>
  callOrReport("Could not cancel finishing", "closing.cancel", { sessions: statuses.map(({ ref }) => ref) });
