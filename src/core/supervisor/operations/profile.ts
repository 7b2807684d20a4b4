import { once } from "node:events";
import { NEEDS_SUPERVISOR } from "../../../protocol/message-text.ts";
import { LOCAL } from "../../../protocol/places.ts";
import { SETTINGS } from "../../../protocol/settings.ts";
import { takeOver } from "../../lifecycle/take-over.ts";
import { assertShellRuns } from "../../machine/login-shell.ts";
import type { Handlers } from "../dispatcher.ts";
import { lookForMemoryKills } from "../follow.ts";
import { dismissNotice, warningsIn } from "../notices.ts";

export const handlers: Handlers<"profile"> = {
  "profile.list": ({ profile: { key, folder }, layout, machines, otherProfiles }) => ({
    own: { key, host: machines.local.machine.label, folder, nodes: layout.nodes().length },
    others: otherProfiles.read().map(({ key, host, folder, nodes }) => ({ key, host, folder, nodes })),
  }),

  "profile.take": async (core, { key }) => ({ outcome: await takeOver(core, key) }),

  async "profile.log"(core, { limit, machine }) {
    // A resident supervisor looks by its timer. Without one, nobody has looked since the last command.
    const handle = core.machines.get(machine ?? LOCAL);
    if (core.role === "command") await lookForMemoryKills(core, handle);
    const view = await core.reader.read(handle, core.guard.notices().length > 0 ? "quick" : "listing");
    return { events: core.log.list(limit, machine), warnings: warningsIn(core, view) };
  },

  async "profile.follow"({ log, isResident, clock }, { since, machine }, { signal, progress }) {
    if (!isResident) throw new Error(`Nothing is running that could follow the log. ${NEEDS_SUPERVISOR}`);
    const now = clock.now();
    progress({ events: log.list(10_000, machine).filter(({ at }) => at > (since ?? now)), now });
    const stop = log.told.listen(
      (event) => (machine ?? event.machine) === event.machine && progress({ events: [event] }),
    );
    if (!signal.aborted) await once(signal, "abort");
    stop();
    return { events: [] };
  },

  async "profile.setSetting"({ settings, machines }, { name, value }) {
    const shell = name === "terminal.shell" && SETTINGS[name].schema.safeParse(value).data;
    if (shell) await assertShellRuns(machines.local.machine, shell);
    return settings.set(name, value);
  },

  "profile.dismissNotice": (core, { noticeId }) => dismissNotice(core, noticeId),
};
