import { expect } from "vitest";
import { supervise } from "../support/client.ts";
import { test as base } from "../support/fixture.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { type AgentName, AgentTerminal, FRAME, prepareRigHome, sleepWhenIdle } from "./rig.ts";
import { addWhatAgentsAdd, readClaudeState, readUserFiles } from "./user-files.ts";

async function openApp(box: Sandbox, folder: string) {
  const window = await supervise(box);
  // As every window does. Some agents draw another prompt once they know the terminal's colours.
  await window.call("window.report", { focused: true, readable: [], scheme: "dark" });
  const { projectId } = await window.call("project.create", { machine: "local", folder });
  const terminals: AgentTerminal[] = [];
  const open = async (agent: AgentName, wanted: object) => {
    const { name } = await window.call("node.create", { place: { projectId }, frame: FRAME, ...wanted });
    terminals.push(new AgentTerminal(box, agent, name));
    return terminals.at(-1);
  };
  const status = ({ name }: AgentTerminal) => window.status(name);
  return {
    call: window.call,
    node: window.node,
    projectId,
    terminals,
    status,
    terminalOf(agent: AgentName, nodeId: string) {
      terminals.push(new AgentTerminal(box, agent, window.node(nodeId).session.name));
      return terminals.at(-1);
    },
    /** As New agent does. */
    launch: (agent: AgentName) => open(agent, { agent }),
    async typeByHand(agent: AgentName, line: string = agent) {
      const terminal = await open(agent, {});
      await terminal.shows(/\$/);
      await box.type(terminal.name, line);
      return terminal;
    },
    turnBecomes: (terminal: AgentTerminal, turn: string) =>
      expect.poll(() => status(terminal)?.turn).toBe(turn),
    /** Its id, once it is idle and could be resumed. */
    async conversationOf(terminal: AgentTerminal): Promise<string> {
      // Read afresh: the last status that was pushed may be from before a short turn began.
      const read = async () =>
        (await window.call("machine.status", { machine: "local" })).sessions.find(
          ({ name }) => name === terminal.name,
        );
      await expect
        .poll(read)
        .toMatchObject({ turn: "idle", agent: { conversation: expect.any(String), unresumable: null } });
      return (await read()).agent.conversation;
    },
    sleep: (terminal: AgentTerminal) => window.call("session.sleep", { session: status(terminal).ref }),
    sleepWhenIdle: ({ name }: AgentTerminal) => sleepWhenIdle(window, name),
    wake: (terminal: AgentTerminal, how = {}) =>
      window.call("node.wake", { nodeId: status(terminal).nodeId, ...how }),
  };
}

/** `test`, with a supervisor and a project in a rig home as `app`. Every test must leave the user's files alone. */
export const test = base.extend<{ app: Awaited<ReturnType<typeof openApp>> }>({
  app: async ({ box, task }, use) => {
    const folder = await prepareRigHome(box);
    addWhatAgentsAdd(box.home);
    const before = readUserFiles(box.home);
    const claudeBefore = readClaudeState(box.home);
    const app = await openApp(box, folder);
    await use(app);
    if (task.result?.state === "fail") {
      for (const terminal of app.terminals)
        console.error(
          JSON.stringify(app.status(terminal)),
          await box.format(terminal.name, "#{pane_title}"),
          (await terminal.screen()).replace(/\n\s*\n/g, "\n"),
        );
      console.error(await app.call("prompt.list"));
      console.error((await box.run("ps", ["-eo", "pid,ppid,pgid,sid,tty,args", "--cols", "200"])).stdout);
    }
    expect.soft(readUserFiles(box.home)).toEqual(before);
    expect.soft(readClaudeState(box.home)).toMatchObject(claudeBefore);
  },
});
