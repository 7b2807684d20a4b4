import { unwrap } from "../../../protocol/reply.ts";
import { straysOf } from "../../accounting/totals.ts";
import { agentsLeftAlone, planFree } from "../../policy/free-plan.ts";
import { candidatesOf, checkTranscripts } from "../../sessions/candidates.ts";
import { checkListings } from "../../sessions/listings.ts";
import { EXACT } from "../../sessions/observer.ts";
import type { Handler } from "../handler.ts";

export const freePlan: Handler<"free.plan"> = async (core, { machine, bytes, includeStrays = false }) => {
  const handle = core.machines.get(machine);
  const [observation] = await Promise.all([handle.observer.observe(EXACT), core.claims.refresh(machine)]);
  const warnings = checkListings(observation);
  const strays = straysOf(unwrap(observation.account));
  await handle.tracker.refresh();
  const wish = { bytes, includeStrays, scope: core.settings.values["reaper.scope"], now: core.clock.now() };
  const sessions = () => candidatesOf(core, handle, observation);
  const plan = () => planFree(sessions(), strays, wish);
  await checkTranscripts(
    handle,
    plan().flatMap((step) => (step.action === "sleep" ? step.session.life : [])),
  );
  return { steps: plan(), leftAlone: agentsLeftAlone(sessions(), wish.scope), warnings };
};
