import type { Agent } from "../agents/agent.ts";
import { agentCommand } from "../agents/launch.ts";
import type { AgentLibrary } from "../agents/library.ts";
import { agentAt } from "../agents/recognise.ts";
import { readLogins } from "../machine/logins.ts";
import type { Machine } from "../machine/machine.ts";
import { needsOwnScope } from "../policy/logout.ts";
import { listedServer, type MachineHandle, refreshLogins } from "../sessions/handle.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Store } from "../store/store.ts";
import { outputOf } from "../support/programs.ts";
import type { Launch } from "../tmux/launch.ts";
import type { Stamp, TmuxSession } from "../tmux/session.ts";
import { newRun, UNLISTED } from "../tmux/session-key.ts";
import { cellsOf } from "./placement.ts";

type Parts = Pick<Store, "layout" | "ledger" | "screens" | "settings"> & {
  agents: AgentLibrary;
  /** So that `moorage`, typed in one of our terminals, means this profile. */
  paneVariables: Record<string, string>;
};

/** What a start and a wake have in common: a node's next run, and its session in tmux. */
export class Runs {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Gives a node its next run. The ledger and the node have it before tmux does. */
  begin(node: StoredNode): StoredNode {
    const session = { ...node.session, run: newRun() };
    this.#parts.ledger.openRun(session.machine, { ...session, ...UNLISTED });
    this.#parts.layout.saveNodes({ ...node, session });
    return { ...node, session };
  }

  stampOf({ session, title }: StoredNode): Stamp {
    return { run: session.run, profile: this.#parts.layout.profileId, title };
  }

  /** The agent that a node's next run begins with. */
  agentOf({ resumption }: Partial<Pick<StoredNode, "resumption">>, command?: string[]): Agent | undefined {
    const { agents } = this.#parts;
    return resumption?.conversation
      ? agents.named(resumption.agent)
      : agentAt(agents.all(), command?.[0] ?? "");
  }

  /** What a node's pane runs: its conversation if it has one, or else the command, or else a shell. */
  async launchOf(machine: Machine, node: StoredNode, command?: string[]): Promise<Launch> {
    const { agents, settings, paneVariables } = this.#parts;
    const { session, folder, resumption } = node;
    const launch = {
      run: session.run,
      folder,
      command: command ?? null,
      shell: machine.can.seeProfile ? settings.values["terminal.shell"] : null,
      variables: machine.can.seeProfile ? paneVariables : {},
      setup: await agents.paneSetup(machine),
      resuming: false,
      replay: null,
    };
    const agent = this.agentOf(node, command);
    if (agent && resumption?.conversation) {
      // Its transcript is below the home that it ran with, which need not be the login shell's.
      const variables = { ...resumption.variables, HOME: resumption.home };
      const resume = agentCommand(agent, { ...resumption, variables }, await agents.kit(machine));
      return { ...launch, folder: resumption.folder, command: resume, resuming: true };
    }
    if (!command || !agent?.integration) return launch;
    const start = {
      launcher: command.slice(0, 1),
      flags: command.slice(1),
      variables: {},
      conversation: null,
    };
    return { ...launch, command: agentCommand(agent, start, await agents.kit(machine)) };
  }

  /** Puts the saved scrollback where the new pane can print it. Returns that file's path. */
  async stageReplay(machine: Machine, nodeId: string): Promise<string | null> {
    const text = await this.#parts.screens.read(nodeId);
    if (!text) return null;
    const path = `${await this.#parts.agents.kit(machine)}/replay-${nodeId}`;
    const argv = ["/bin/sh", "-c", 'umask 077; mkdir -p "${1%/*}"; cat >"$1"', "moorage", path];
    const result = await machine.run(argv, { timeoutMs: 30_000, input: `${text}\x1b[m\n` });
    outputOf("Restoring the scrollback", result);
    return path;
  }

  async start(handle: MachineHandle, node: StoredNode, launch: Launch): Promise<void> {
    const { machine, tmux, observer, logins } = handle;
    const { socket, name } = node.session;
    await tmux.start(
      {
        socket,
        name,
        size: cellsOf(node.frame),
        historyLines: this.#historyLines,
        stamp: this.stampOf(node),
        launch,
      },
      () => observer.list(),
      async () => needsOwnScope(await readLogins(machine, null)),
    );
    const session = await observer.find(node.session);
    if (!session) throw new Error("The session was gone as soon as it had started.");
    this.#parts.ledger.openRun(machine.id, session);
    // The session runs whether or not this can be told, and `doctor` names the cause.
    if (logins.kept?.serverPid !== listedServer(handle)) await refreshLogins(handle).catch(() => {});
  }

  /** Makes a session that runs already into the node's run. */
  adopt({ tmux }: MachineHandle, node: StoredNode, session: TmuxSession): Promise<void> {
    return tmux.adopt(session, this.stampOf(node), this.#historyLines);
  }

  get #historyLines(): number {
    return this.#parts.settings.values["terminal.scrollback"];
  }
}
