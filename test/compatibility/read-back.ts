import { openProfile } from "../../src/core/store/profile.ts";
import { Supervisor } from "../../src/core/supervisor/supervisor.ts";
import type { Sandbox } from "../support/sandbox.ts";

/** All that a profile holds, as the product reads it. As a lone command, it connects to no machine. */
export async function readBack(box: Sandbox) {
  const supervisor = await Supervisor.start({
    profile: openProfile(box.env),
    role: "command",
    environment: box.env,
  });
  try {
    const { layout, machines, ledger, screens, history, log, ended, settings, activity } = supervisor.core;
    const nodes = layout.nodes();
    return {
      profileId: layout.profileId,
      lastActiveProject: layout.meta("last-active-project"),
      projects: layout.projects(),
      nodes,
      screens: await Promise.all(nodes.map(({ id }) => screens.read(id))),
      lastActiveAt: nodes.map(({ session }) => activity.lastActiveAt(session.run) !== null),
      machines: machines.all().map(({ machine: { id, link } }) => ({
        id,
        destination: link?.destination ?? null,
        sessions: [...ledger.records(id).sessions.values()],
        members: [...ledger.records(id).members.values()],
        history: history.read(id, 0),
      })),
      endings: ledger.unsettledEndings(),
      ended: ended.all(),
      events: log.list(100),
      settings: { values: settings.values, problems: settings.problems() },
    };
  } finally {
    supervisor.stop();
  }
}
