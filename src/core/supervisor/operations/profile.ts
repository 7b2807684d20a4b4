import { LOCAL } from "../../../protocol/places.ts";
import { takeOver } from "../../lifecycle/take-over.ts";
import type { Handlers } from "../dispatcher.ts";
import { lookForMemoryKills } from "../follow.ts";
import { dismissNotice } from "../notices.ts";

export const handlers: Handlers<"profile"> = {
  "profile.list": ({ profile: { key, folder }, layout, machines, otherProfiles }) => ({
    own: { key, host: machines.local.machine.label, folder, nodes: layout.nodes().length },
    others: otherProfiles.read().map(({ key, host, folder, nodes }) => ({ key, host, folder, nodes })),
  }),

  "profile.take": async (core, { key }) => ({ outcome: await takeOver(core, key) }),

  async "profile.log"(core, { limit, machine }) {
    // A resident supervisor looks by its timer. Without one, nobody has looked since the last command.
    if (core.role === "command") await lookForMemoryKills(core, core.machines.get(machine ?? LOCAL));
    return { events: core.log.list(limit, machine) };
  },

  "profile.setSetting": ({ settings }, { name, value }) => settings.set(name, value),

  "profile.dismissNotice": (core, { noticeId }) => dismissNotice(core, noticeId),
};
