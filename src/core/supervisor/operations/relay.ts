import { NO_DAEMON } from "../../../protocol/message-text.ts";
import { attempt } from "../../../protocol/reply.ts";
import type { Handlers } from "../dispatcher.ts";
import { greetRelay } from "../relay/relays.ts";

export const handlers: Handlers<"relay"> = {
  async "relay.offered"({ machines }, { machine }) {
    const { link } = machines.get(machine).machine;
    const greeted = await attempt(async () => ({ welcome: await greetRelay(link) }));
    return { isRunning: greeted.ok && (greeted.welcome.ok || !greeted.welcome.reason.includes(NO_DAEMON)) };
  },

  "relay.add": async ({ relays }, { destination }) => ({ access: await relays.add(destination) }),

  "relay.list": ({ relays }) => ({ relays: relays.all() }),

  async "relay.connect"({ relays }, { destination }, { agent }) {
    await relays.connect(destination);
    return { isAgent: (await agent()) !== null };
  },

  "relay.disconnect": ({ relays }, { destination }) => relays.disconnect(destination),

  "relay.forget": ({ relays }, { destination }) => relays.forget(destination),

  "relay.remember"({ relays }, { destination, projects }) {
    const shown = Object.entries(relays.require(destination).shown);
    const lasting = shown.filter(([projectId]) => projects.some(({ id }) => id === projectId));
    // A tab that has appeared stays until it is closed here.
    const appeared = projects.filter(({ open }) => open).map(({ id }) => [id, true]);
    relays.update(destination, { projects, shown: Object.fromEntries([...appeared, ...lasting]) });
  },

  "relay.showProject": ({ relays }, { destination, projectId, open }) =>
    relays.update(destination, { shown: { ...relays.require(destination).shown, [projectId]: open } }),

  "relay.focus"({ relays, claimants }, { destination, nodeId }) {
    relays.require(destination);
    const windows = claimants
      .all()
      .filter(({ kind, focus, heardAt }) => kind === "window" && focus && !heardAt);
    const window = windows.find(({ visible }) => visible) ?? windows[0];
    if (!window) throw new Error('No window is open here. Open one, or use "moorage attach".');
    window.focus?.(nodeId, destination);
  },
};
