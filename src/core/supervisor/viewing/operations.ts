import type { InputOf, OperationName, OutputOf } from "../../../protocol/operations.ts";
import { LOCAL } from "../../../protocol/places.ts";
import { titledAs } from "../../sessions/find.ts";
import type { Sight } from "./sight.ts";
import { viewed } from "./topics.ts";

/** `run` is the operation as everybody else has it. */
export type Viewing<Name extends OperationName> = (
  sight: Sight,
  input: InputOf<Name>,
  run: (input: InputOf<Name>) => Promise<OutputOf<Name>>,
) => OutputOf<Name> | Promise<OutputOf<Name>>;

function sessionsOn(sight: Sight, machine: string) {
  sight.assertMachine(machine);
  return viewed(sight, "sessions").filter(({ ref }) => ref.machine === machine);
}

function ofWholeMachine<Input extends { machine?: string }, Output>(
  sight: Sight,
  input: Input,
  run: (input: Input) => Output,
): Output {
  sight.assertWhole();
  sight.assertReachable(input.machine ?? LOCAL);
  return run(input);
}

const ONLY_NODES = "A viewer is shown the sessions of projects. Of the rest it sees only the totals.";

/** How a viewer's call of each operation is answered. Null refuses it, as does an operation that is missing here. */
export const VIEWED_OPERATIONS: { [Name in OperationName]: Viewing<Name> | null } = {
  "project.list": (sight) => ({ projects: viewed(sight, "workspace").projects }),
  "machine.list": (sight) => ({ machines: viewed(sight, "machines") }),
  "prompt.list": (sight) => ({ prompts: viewed(sight, "prompts") }),

  "prompt.text"(sight, input, run) {
    if (!viewed(sight, "prompts").some(({ id }) => id === input.id))
      throw new Error("There is no such prompt.");
    return run(input);
  },

  "machine.status"(sight, { machine }) {
    const tokens = viewed(sight, "tokens");
    const projects = viewed(sight, "workspace")
      .projects.filter((project) => project.machine === machine)
      .map(({ id, name, folder }) => ({ name, folder, tokens: tokens[id] ?? null }));
    return { sessions: sessionsOn(sight, machine), projects, warnings: [] };
  },

  "session.find"(sight, wanted) {
    const all = sessionsOn(sight, wanted.machine);
    const { ref, nodeId, title, worktree } =
      all.find(({ name }) => name === wanted.name) ?? titledAs(all, wanted);
    return { session: ref, nodeId, title, worktree };
  },

  "node.screen"(sight, input, run) {
    sight.assertReachable(sight.node(input.nodeId).session.machine);
    return run(input);
  },

  "turn.read"(sight, input, run) {
    const { session } = sight.node(input.nodeId);
    sight.assertReachable(session.machine);
    return run({ ...input, session });
  },

  "window.attach"(sight, input, run) {
    sight.assertReachable(sight.node(input.nodeId).session.machine);
    return run(input);
  },

  "machine.memory": ofWholeMachine,
  "process.cpu": ofWholeMachine,
  "budget.read": async (...asked) => ({ ...(await ofWholeMachine(...asked)), warnings: [] }),

  async "profile.log"(sight, input, run) {
    const { events } = await ofWholeMachine(sight, input, run);
    // Only a node has a title, and an event of one that is still there may lack it.
    const names = new Set(viewed(sight, "sessions").map(({ name }) => name));
    return { events: events.filter(({ name, title }) => title !== null || names.has(name)), warnings: [] };
  },

  async "machine.history"(sight, input, run) {
    const history = await ofWholeMachine(sight, input, run);
    const seen = new Set(sessionsOn(sight, input.machine).map(({ ref }) => `${ref.socket}:${ref.name}`));
    return {
      ...history,
      sessions: history.sessions.filter(({ socket, name }) => seen.has(`${socket}:${name}`)),
    };
  },

  async "machine.sweep"(sight, { machine }, run) {
    const sweep = await ofWholeMachine(sight, { machine }, run);
    const sessions = sweep.sessions.filter(({ nodeId }) => sight.hasNode(nodeId));
    const rest = { strays: sweep.strays && [], services: [], outside: sweep.outside && [] };
    const leftOut =
      sweep.sessions.length -
      sessions.length +
      sweep.services.length +
      (sweep.strays?.length ?? 0) +
      (sweep.outside?.length ?? 0);
    return { ...sweep, ...rest, sessions, warnings: leftOut > 0 ? [ONLY_NODES] : [] };
  },

  "agent.installed": null,
  "budget.admit": null,
  "budget.move": null,
  "budget.withdraw": null,
  "changes.list": null,
  "changes.patch": null,
  "closing.cancel": null,
  "closing.plan": null,
  "closing.run": null,
  "conversation.list": null,
  "conversation.resume": null,
  "conversation.search": null,
  "doctor.check": null,
  "doctor.mend": null,
  "doctor.risk": null,
  "doctor.selfTest": null,
  "editor.findPaths": null,
  "editor.open": null,
  "file.piece": null,
  "file.read": null,
  "file.send": null,
  "free.plan": null,
  "free.run": null,
  "guest.admit": null,
  "guest.cutOff": null,
  "guest.list": null,
  "machine.aliases": null,
  "machine.answerSsh": null,
  "machine.completeFolder": null,
  "machine.connect": null,
  "machine.disconnect": null,
  "machine.find": null,
  "machine.forget": null,
  "node.create": null,
  "node.dismissCrash": null,
  "node.history": null,
  "node.move": null,
  "node.panes": null,
  "node.pin": null,
  "node.rename": null,
  "node.restore": null,
  "node.search": null,
  "node.wake": null,
  "node.wakeAll": null,
  "outside.import": null,
  "outside.list": null,
  "port.forward": null,
  "port.list": null,
  "port.stop": null,
  "process.end": null,
  "process.find": null,
  "process.pause": null,
  "profile.dismissNotice": null,
  "profile.follow": null,
  "profile.list": null,
  "profile.setSetting": null,
  "profile.take": null,
  "project.choices": null,
  "project.create": null,
  "project.delete": null,
  "project.keepChoices": null,
  "project.update": null,
  "project.welcome": null,
  "project.welcomed": null,
  "prompt.cancel": null,
  "prompt.first": null,
  "prompt.force": null,
  "prompt.retry": null,
  "prompt.send": null,
  "reaper.run": null,
  "reaper.verdicts": null,
  "relay.add": null,
  "relay.connect": null,
  "relay.disconnect": null,
  "relay.focus": null,
  "relay.forget": null,
  "relay.list": null,
  "relay.offered": null,
  "relay.remember": null,
  "relay.showProject": null,
  "session.adopt": null,
  "session.end": null,
  "session.focus": null,
  "session.markRead": null,
  "session.preview": null,
  "session.sleep": null,
  "turn.answer": null,
  "turn.choose": null,
  "turn.wait": null,
  "turn.waitForPrompt": null,
  "window.report": null,
  "worktree.list": null,
  "worktree.remove": null,
};
