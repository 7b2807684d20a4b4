import { projectFor, siteOf } from "../../lifecycle/placement.ts";
import { asResumable } from "../../lifecycle/revival.ts";
import { resolveFolder } from "../../machine/folders.ts";
import { wayOf } from "../callers.ts";
import type { Handlers } from "../dispatcher.ts";

export const handlers: Handlers<"conversation"> = {
  "conversation.list": ({ layout, stored }, { projectId, after, refresh }, { signal, progress }) =>
    stored.list(layout.project(projectId), after, { refresh, signal, progress }),

  "conversation.search": ({ stored }, { text, limit, timeoutMs }, { signal, progress }) =>
    stored.search(text, limit, { timeoutMs, signal, progress }),

  "conversation.resume": (core, { agent, id, projectId, force }, caller) =>
    core.machines.local.queue.run(`conversation ${id}`, async () => {
      const { layout, machines, conversations, wakes, starts } = core;
      const way = wayOf(caller, force);
      const asked = projectId ? layout.project(projectId) : null;
      const ended = layout.ended.all().find(({ resumption }) => resumption.conversation === id);
      // One that was typed by hand a moment ago is not stored yet.
      const where = asked?.machine ?? ended?.machine;
      await core.reader.read(where ? machines.get(where) : machines.local, "quick");
      await core.remembrance.settled();
      const existing = conversations.nodeWith(id);
      if (existing) {
        await wakes.begin(machines.get(existing.session.machine), existing.id, { by: caller.cause.by, way });
        return { nodeId: existing.id, projectId: existing.projectId };
      }

      const found =
        ended && (!asked || asked.machine === ended.machine)
          ? ended
          : await core.stored.find(asked, agent, id);
      const { machine, title } = found;
      const resumption = {
        ...(await asResumable(machines.get(machine).machine, found.resumption)),
        conversation: id,
      };
      conversations.assertNoneUntold(machines.get(machine), resumption);
      const folder = await resolveFolder(machines.get(machine).machine, resumption.folder);
      await conversations.assertNotOpen(machines.get(machine), resumption);
      const project = asked ?? projectFor(core, await siteOf(machines.get(machine).machine, folder));
      const { node } = await starts.create(
        project,
        { folder, title: title || undefined, resumption },
        { way },
      );
      return { nodeId: node.id, projectId: project.id };
    }),
};
