import { unseal } from "../../src/core/machine/vault.ts";
import { openProfile } from "../../src/core/store/profile.ts";
import { Supervisor } from "../../src/core/supervisor/supervisor.ts";
import { identityText } from "../../src/core/tmux/session-key.ts";
import type { Sandbox } from "../support/sandbox.ts";

/** The stored contents are never edited, and have the words of their time. */
const asStored = ({ run, ...rest }) => ({ ...rest, life: run });

/** All that a profile holds, as the product reads it. As a lone command, it connects to no machine. */
export async function readBack(box: Sandbox) {
  const supervisor = await Supervisor.start({
    profile: openProfile(box.env),
    role: "command",
    environment: box.env,
  });
  try {
    const { layout, machines, ledger, screens, history, log, settings, activity, finishing, guard } =
      supervisor.core;
    /** What version 0.1.0 stored in clear is sealed as the profile opens, and reads the same once it is unsealed. */
    async function opened<Holder extends { resumption }>(holder: Holder) {
      const { secrets } = holder.resumption ?? {};
      const text = secrets && (await unseal(machines.local.machine, secrets.invocation));
      if (!text) return holder;
      const { launcher, args, variables } = JSON.parse(text);
      return { ...holder, resumption: { ...holder.resumption, launcher, flags: args, variables } };
    }
    const nodes = await Promise.all(layout.nodes().map(opened));
    return {
      profileId: layout.profileId,
      lastActiveProject: layout.meta("last-active-project"),
      projects: layout.projects(),
      nodes: nodes.map((node) => ({ ...node, session: asStored(node.session) })),
      screens: await Promise.all(nodes.map(({ id }) => screens.read(id))),
      lastActiveAt: nodes.map(({ session }) => activity.lastActiveAt(session.run) !== null),
      machines: machines.all().map(({ machine: { id, link } }) => ({
        id,
        destination: link?.destination ?? null,
        sessions: [...ledger.records(id).sessions.values()].map((session) => ({
          ...asStored(session),
          birth: identityText(session),
        })),
        members: [...ledger.records(id).members.values()].map(asStored),
        history: history.read(id, 0),
      })),
      endings: ledger.unsettledEndings().map(({ id, intent }) => ({
        id,
        intent: { ...intent, session: asStored(intent.session), birth: identityText(intent.key) },
      })),
      prompts: supervisor.core.prompts.all(),
      marks: nodes.map(({ id }) => supervisor.core.marks.of(id)),
      worktrees: layout.worktrees.on("local"),
      tokens: Object.fromEntries(supervisor.core.summaries.tokensBy("projectId")),
      finishing: finishing.runs(),
      warnings: guard.notices(),
      ended: await Promise.all(layout.ended.all().map(opened)),
      events: log.list(100),
      settings: { values: settings.values, problems: settings.problems() },
    };
  } finally {
    supervisor.stop();
  }
}
