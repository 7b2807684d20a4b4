import type { Budget } from "../../../protocol/budget.ts";
import { formatBytes, sumOrNull } from "../../../protocol/format.ts";
import { isTended, limitOf, nextCeiling, sizeOf, workingLimitOf } from "../../policy/budget.ts";
import { whyNotOurs } from "../../policy/spare.ts";
import type { Claims } from "../../sessions/claims.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import type { NodeStates } from "../../sessions/node-states.ts";
import { excerptOf } from "../../store/prompts.ts";
import type { Store } from "../../store/store.ts";
import type { Clock } from "../../support/clock.ts";
import type { Gate } from "./gate.ts";
import type { Queue } from "./queue.ts";
import type { Startups } from "./startups.ts";

type Parts = Pick<Store, "layout" | "prompts" | "settings"> & {
  states: NodeStates;
  claims: Claims;
  gate: Gate;
  queue: Queue;
  startups: Startups;
  clock: Clock;
};

const total = (sizes: (number | null | undefined)[]) =>
  sizes.reduce<number>((sum, bytes) => sum + (bytes ?? 0), 0);

function limitOn(
  { settings: { values }, gate, clock }: Parts,
  handle: MachineHandle,
  usedBytes: number | null,
): Pick<Budget, "mode" | "limitBytes" | "note"> {
  const { machine, observer } = handle;
  if (!isTended(machine, values))
    return {
      mode: "off",
      limitBytes: null,
      note: `It has no budget, since the reaper is not turned on for ${machine.label}.`,
    };
  if (values["budget.memory"] === "off")
    return { mode: "off", limitBytes: null, note: "The budget is turned off." };

  const [memory, size] = [observer.reading?.memory ?? null, sizeOf(values)];
  const held = { memory, usedBytes: usedBytes ?? 0, pressure: null };
  const ceiling = nextCeiling(gate.keeperOf(handle).ceiling, held, values, clock.now());
  const limit = usedBytes === null ? null : limitOf({ ...held, ceiling }, values);
  if (size !== null) {
    const note = limit?.isOfMachine
      ? `The machine's memory leaves only ${formatBytes(limit.bytes)} just now.`
      : null;
    return { mode: "size", limitBytes: size, note };
  }
  const whyNone =
    memory && usedBytes !== null
      ? "Agents may start until the system warns of memory pressure."
      : "Memory has not been read, so nothing is held back.";
  return { mode: "auto", limitBytes: limit && Math.round(limit.bytes), note: limit ? null : whyNone };
}

/** What is shown of a machine's budget, from what was last read. Nothing acts on it. */
export function budgetOn(parts: Parts, handle: MachineHandle): Budget {
  const { layout, prompts, settings, states, claims, queue, startups } = parts;
  const { machine, observer, tracker } = handle;
  const ours = observer.sessions.filter(
    (session) => !whyNotOurs(claims.of(machine.id, session), settings.values["reaper.scope"]),
  );
  const isRead = observer.hasTable && Object.values(observer.listings ?? {}).every(({ ok }) => ok);
  // One that is younger than the table has no members in it, and counts among what is reserved.
  const inTable = ours.filter(({ run }) => observer.membersOf(run).length > 0);
  const usedBytes = isRead ? sumOrNull(inTable.map(({ run }) => observer.memoryOf(run))) : null;
  const nodes = layout.nodesOn(machine.id);
  const asleep = nodes.filter((node) => states.of(node).state === "asleep");
  const toCome = [...startups.reservedOn(handle)].map(([nodeId, bytes]) => {
    const run = layout.findNode(nodeId)?.session.run;
    return Math.max(0, bytes - ((run && observer.memoryOf(run)) || 0));
  });
  return {
    ...limitOn(parts, handle, usedBytes),
    usedBytes,
    reservedBytes: total(toCome),
    savedBytes: total(asleep.map(({ sleep }) => sleep?.bytes)),
    awake: nodes.filter((node) => ["starting", "live", "ending"].includes(states.of(node).state)).length,
    asleep: asleep.length,
    working: ours.filter(({ run }) => tracker.agentsOf(run).some(({ turn }) => turn === "working")).length,
    workingLimit: workingLimitOf(machine, settings.values),
    queue: queue.placesOn(machine.id).map(({ node, ...place }) => {
      const [prompt] = prompts.of(node.id);
      return {
        ...{ name: node.session.name, ...place, nodeId: node.id, title: node.title },
        project: layout.project(node.projectId).name,
        promptId: prompt?.id ?? null,
        excerpt: prompt ? excerptOf(prompt) : null,
      };
    }),
  };
}
