import { reasonOf } from "../../protocol/reply.ts";
import type { Agent } from "../agents/agent.ts";
import { newCommand } from "../agents/launch.ts";
import type { AgentLibrary } from "../agents/library.ts";
import { agentAt } from "../agents/recognise.ts";
import { assertShellRuns } from "../machine/login-shell.ts";
import { readLogins } from "../machine/logins.ts";
import type { Machine } from "../machine/machine.ts";
import { openingOf, type Sealed, seal } from "../machine/vault.ts";
import { needsOwnScope } from "../policy/logout.ts";
import { listedServer, type MachineHandle, refreshLogins } from "../sessions/handle.ts";
import type { StoredNode } from "../store/layout.ts";
import type { Store } from "../store/store.ts";
import { quote } from "../support/programs.ts";
import type { Terminals } from "../terminals/terminals.ts";
import type { Arrangement } from "../tmux/arrangement.ts";
import { exportsOf } from "../tmux/environment.ts";
import type { Launch } from "../tmux/launch.ts";
import type { Command } from "../tmux/launcher.ts";
import type { Stamp, TmuxSession } from "../tmux/session.ts";
import { newRun, UNLISTED } from "../tmux/session-key.ts";
import { cellsOf } from "./placement.ts";

type Variables = Record<string, string>;

type Parts = Pick<Store, "layout" | "ledger" | "settings"> & {
  agents: AgentLibrary;
  terminals: Pick<Terminals, "scheme">;
  /** For a session that is asked for with none of its own, as from a window. */
  environment: Variables;
  /** So that `moorage`, typed in one of our terminals, means this profile. */
  paneVariables: Variables;
};

/** Whoever asks for a session: their whole environment, and what they set on purpose. */
export type Caller = { environment?: Variables | undefined; variables?: Variables | undefined };

/** What differs from one pane of a run to the next. */
export type PanePlan = Pick<Launch, "slot" | "folder" | "command" | "replay"> &
  Partial<Pick<Launch, "environment">>;

/** What all panes of a run are given. */
export type Outfit = Pick<Launch, "environment" | "setup"> & {
  paneCommand: string | null;
  /** For whoever starts an agent with it. */
  warnings: string[];
};

/** The slot of a node's first pane. */
export const FIRST_SLOT = "first";

export const onePane = (slot: string, folder: string): Arrangement => [
  { name: null, layout: "", isActive: true, isZoomed: false, panes: [{ slot, folder, isActive: true }] },
];

/** For a node's first run. */
export const firstPane = (folder: string, command: Command | null) => ({
  arrangement: onePane(FIRST_SLOT, folder),
  panes: [{ slot: FIRST_SLOT, folder, command, replay: null }],
});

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
    const agents = this.#parts.agents.all();
    return resumption
      ? agents.find(({ name }) => name === resumption.agent)
      : agentAt(agents, command?.[0] ?? "");
  }

  commandOf(words: string[], { variables = {} }: Caller): Command {
    return newCommand(this.agentOf({}, words), words, variables);
  }

  /** For a node's later runs, which are its first caller's too. Null if there is nothing to keep, or no way to. */
  async sealEnvironment(machine: Machine, caller: Caller): Promise<Sealed | null> {
    const exports = this.#exportsOf(machine, caller);
    return exports ? seal(machine, exports).catch(() => null) : null;
  }

  /**
   * `environment` is a caller's, or the one that a node has kept. A terminal is worth more than its hooks, so where
   * they cannot be installed there is nothing to run.
   */
  async outfit(machine: Machine, environment: Caller | { sealed: Sealed; keyFile: string }): Promise<Outfit> {
    const { agents, paneVariables } = this.#parts;
    const { seeProfile } = machine.can;
    const [take, shell] = [seeProfile ? "moorage_become" : "eval", this.#shellOn(machine)];
    const given = (caller: Caller) => `${take} ${quote(this.#exportsOf(machine, caller))}`;
    const taken =
      "sealed" in environment
        ? `if ${openingOf(environment.sealed, environment.keyFile)}; then ${take} "$moorage_text"; else ${given({})}; fi`
        : given(environment);
    const ours = seeProfile ? { ...paneVariables, ...(shell && { SHELL: shell }) } : {};
    const kit = await agents.equip(machine).catch((error) => ({
      setup: "",
      paneCommand: null,
      warnings: [
        `It runs without Moorage's hooks, which could not be put on ${machine.label}. ${reasonOf(error)}`,
      ],
    }));
    return { warnings: [], ...kit, environment: `${taken}\n${exportsOf(ours)}` };
  }

  async start(
    handle: MachineHandle,
    node: StoredNode,
    arrangement: Arrangement,
    panes: PanePlan[],
    outfit: Outfit,
  ): Promise<void> {
    const { machine, tmux, observer, logins } = handle;
    const { socket, name, run } = node.session;
    const shell = this.#shellOn(machine);
    if (shell) await assertShellRuns(machine, shell);
    await tmux.start(
      {
        ...{ socket, name, arrangement, size: cellsOf(node.frame), scheme: this.#parts.terminals.scheme },
        ...{ historyLines: this.#historyLines, stamp: this.stampOf(node), paneCommand: outfit.paneCommand },
        launches: panes.map((pane) => ({ ...outfit, ...pane, run })),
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
  async adopt({ machine, tmux }: MachineHandle, node: StoredNode, session: TmuxSession): Promise<void> {
    const { paneCommand } = await this.outfit(machine, {});
    await tmux.adopt(session, { stamp: this.stampOf(node), historyLines: this.#historyLines, paneCommand });
  }

  /** Another machine has a login of its own, and gets only what is set on purpose. */
  #exportsOf({ can }: Machine, { environment = this.#parts.environment, variables }: Caller): string {
    return exportsOf({ ...(can.seeProfile && environment), ...variables });
  }

  /** The setting names a path on this machine alone. */
  #shellOn({ can }: Machine) {
    return can.seeProfile ? this.#parts.settings.values["terminal.shell"] : null;
  }

  get #historyLines(): number {
    return this.#parts.settings.values["terminal.scrollback"];
  }
}
