import { plural } from "../../../protocol/format.ts";
import { mergeReceipts } from "../../../protocol/receipts.ts";
import { attempt } from "../../../protocol/reply.ts";
import { createProject } from "../../lifecycle/placement.ts";
import { resolveFolder } from "../../machine/folders.ts";
import { type Sealed, seal, unseal } from "../../machine/vault.ts";
import type { Handlers } from "../dispatcher.ts";
import { FIRST_START, LAST_ACTIVE_PROJECT } from "../topics.ts";

const WELCOMED = "welcomed";
const choicesOf = (projectId: string) => `choices:${projectId}`;

export const handlers: Handlers<"project"> = {
  "project.welcome": (core) =>
    core.machines.local.queue.run(WELCOMED, async () => {
      const { layout, machines, starts } = core;
      if (layout.meta(WELCOMED)) return;
      if (layout.projects().length === 0) {
        const { machine, tmux } = machines.local;
        await tmux.version();
        const folder = await resolveFolder(machine, "~");
        layout.setMeta(FIRST_START, "shown");
        await starts.create(createProject(core, machine.id, folder, "Home"), { folder }, { way: "forced" });
      }
      layout.setMeta(WELCOMED, "yes");
    }),

  "project.welcomed": ({ layout }) => layout.setMeta(FIRST_START, "over"),

  "project.list": ({ tabs }) => ({ projects: tabs.projects() }),

  async "project.create"(core, input) {
    const { machine } = core.machines.get(input.machine);
    const folder = await resolveFolder(machine, input.folder);
    return { projectId: createProject(core, machine.id, folder, input.name).id };
  },

  "project.update"({ layout, tabs }, { projectId, active, muted, placeOf, ...changes }) {
    layout.saveProject({ ...layout.project(projectId), ...changes });
    if (muted !== undefined) tabs.setMuted(projectId, muted);
    if (placeOf) tabs.move(projectId, placeOf);
    if (active) layout.setMeta(LAST_ACTIVE_PROJECT, projectId);
  },

  async "project.choices"({ layout, machines }, { projectId }) {
    const sealed = layout.meta(choicesOf(projectId));
    return {
      choices: JSON.parse((sealed && (await unseal(machines.local.machine, sealed as Sealed))) || "null"),
    };
  },

  async "project.keepChoices"({ layout, machines }, { projectId, choices }) {
    const sealed = await seal(machines.local.machine, JSON.stringify(choices));
    layout.setMeta(choicesOf(layout.project(projectId).id), sealed);
  },

  async "project.delete"({ layout, machines, endings }, { projectId, confirmed, ...choice }, caller) {
    const { name, machine } = layout.project(projectId);
    const nodes = layout.nodes(projectId);
    const runs = new Set(confirmed.map(({ run }) => run));
    if (nodes.some(({ session }) => !runs.has(session.run)))
      throw new Error(`Nothing was ended: a terminal has started in ${name} since you were asked.`);

    const cause = { ...caller.cause, reason: "Its project was deleted." };
    const kills = await Promise.all(
      nodes.map(({ session }) => attempt(() => endings.kill(machines.get(machine), session, cause, choice))),
    );
    const left = layout.nodes(projectId).length;
    if (left > 0) {
      const reasons = new Set(kills.flatMap((kill) => (kill.ok ? kill.warnings : [kill.reason])));
      throw new Error(
        [`${name} was kept, with ${plural(left, "node")} of ${nodes.length}.`, ...reasons].join(" "),
      );
    }
    layout.removeProject(projectId);
    if (layout.meta(choicesOf(projectId))) layout.setMeta(choicesOf(projectId), "");
    return mergeReceipts(kills.filter((kill) => kill.ok));
  },
};
