import { setImmediate as nextTurn } from "node:timers/promises";
import { attempt, unwrap } from "../../../protocol/reply.ts";
import { completeFolder } from "../../machine/folders.ts";
import { isReachable } from "../../machine/link.ts";
import { listAliases } from "../../machine/ssh/aliases.ts";
import { describeMachine, describeSessions } from "../../policy/sweep.ts";
import { otherProfileWarnings } from "../../remedies/other-profile.ts";
import { checkListings } from "../../sessions/view.ts";
import { placeOfSeries, TOTALS } from "../../store/history.ts";
import type { Handlers } from "../dispatcher.ts";
import { lookForMemoryKills, reconciled } from "../follow.ts";
import { warningsIn } from "../notices.ts";
import { STATES } from "../topics.ts";

export const handlers: Handlers<"machine"> = {
  async "machine.sweep"(core, { machine, withNotices }) {
    const handle = core.machines.get(machine);
    const view = await core.reader.read(handle, "sweep");
    // Each step gets a turn of its own, so that key presses pass between them.
    await nextTurn();
    const sessions = describeSessions(view, core.clock.now());
    await nextTurn();
    const outside = await attempt(async () => ({ surveyed: await handle.outside.read("all", view) }));
    const sweep = describeMachine(view, outside, core.clock.now());
    const notices = withNotices ? warningsIn(core, view) : [];
    return {
      ...sweep,
      sessions,
      warnings: [...sweep.warnings, ...otherProfileWarnings(core, handle), ...notices],
    };
  },

  async "machine.status"(core, { machine, owners }) {
    const handle = core.machines.get(machine);
    const view = await core.reader.read(handle, "quick");
    const missing = checkListings(view);
    unwrap(view.account);
    unwrap(view.turns);
    const [behind] = await Promise.all([
      core.digests.catchUp(handle),
      lookForMemoryKills(core, handle),
      core.turnEnds.settled(),
    ]);
    const tokens = core.summaries.tokensBy("projectId");
    const projects = core.layout
      .projects()
      .filter((project) => project.machine === machine)
      .map(({ id, name, folder }) => ({ name, folder, tokens: tokens.get(id) ?? null }));
    const sessions = core.statuses
      .on(handle)
      .map((status) => (owners ? { ...status, owner: core.owners.of(handle, status) } : status));
    return {
      sessions,
      projects,
      warnings: [
        ...behind,
        ...missing,
        ...view.doubts,
        ...otherProfileWarnings(core, handle),
        ...warningsIn(core, view),
      ],
    };
  },

  "machine.memory": ({ machines }, { machine }) => machines.get(machine).observer.readMemory(),

  "machine.history"({ history, machines, clock }, { machine, since }) {
    const series = history.readUntil(machine, since, clock.now());
    const { socket } = machines.get(machine).machine;
    const total = (of: keyof typeof TOTALS) => series.find(({ name }) => name === TOTALS[of])?.points ?? [];
    return {
      ...{ used: total("used"), budget: total("budget"), held: total("held"), saved: total("saved") },
      sessions: series
        .filter(({ name }) => !Object.values(TOTALS).includes(name))
        .map((each) => ({ ...each, ...placeOfSeries(each.name, socket) })),
    };
  },

  "machine.completeFolder": async ({ machines }, { machine, path }) => ({
    folders: await completeFolder(machines.get(machine).machine, path),
  }),

  "machine.aliases": async ({ machines, environment }) => ({
    aliases: await listAliases(machines.local.machine, environment),
  }),

  async "machine.find"({ machines }, { destination }) {
    const handle = await machines.find(destination);
    await reconciled(handle);
    return { machine: handle.machine.id, label: handle.machine.label };
  },

  "machine.list": (core) => ({ machines: STATES.machines(core) }),

  "machine.connect": ({ machines }, { machine }) => machines.get(machine).machine.link.connect(),

  "machine.disconnect": ({ machines }, { machine }) => machines.get(machine).machine.link.disconnect(),

  "machine.answerSsh": ({ machines }, { questionId, answer }) =>
    machines.questions.answer(questionId, answer),

  "machine.forget"({ layout, machines, forwards }, input) {
    const { machine } = machines.get(input.machine);
    if (isReachable(machine))
      throw new Error(
        `${machine.label} can be reached. Delete its projects instead, which ends their sessions.`,
      );
    for (const { id } of layout.nodesOn(machine.id)) layout.endNode(id);
    for (const project of layout.projects())
      if (project.machine === machine.id) layout.removeProject(project.id);
    forwards.stopAll(machine);
    machine.link.disconnect();
  },
};
