import { join } from "node:path";
import type { Project } from "../../protocol/workspace.ts";
import { folderHolds } from "../machine/folders.ts";
import type { Machine } from "../machine/machine.ts";
import type { SettingsFile } from "../store/settings-file.ts";
import { Cache } from "../support/caches.ts";
import type { Clock } from "../support/clock.ts";
import { quote } from "../support/programs.ts";
import type { Agent, StoredConversation } from "./agent.ts";
import * as kinds from "./kinds/index.ts";
import { installKit } from "./launch.ts";
import { askLoginShell, type Login } from "./login.ts";

const BUILT_IN_AGENTS: Agent[] = Object.values(kinds).flat();

const CONVERSATIONS_LIFETIME_MS = 15_000;

/** What is installed on each machine, and what the agents have stored there. */
export class AgentLibrary {
  readonly #settings: SettingsFile;
  readonly #profileFolder: string;
  readonly #logins: Cache<Login>;
  readonly #kits: Cache<string>;
  readonly #conversations: Cache<StoredConversation[]>;

  constructor(settings: SettingsFile, profileFolder: string, clock: Clock) {
    this.#profileFolder = profileFolder;
    this.#settings = settings;
    this.#logins = new Cache(clock);
    this.#kits = new Cache(clock);
    this.#conversations = new Cache(clock, CONVERSATIONS_LIFETIME_MS);
  }

  /** Ours, and those that the user added in settings. */
  all(): Agent[] {
    const added = this.#settings.values.agents
      .filter(({ name }) => !BUILT_IN_AGENTS.some((agent) => agent.name === name))
      .map(({ name, label, command }) => ({ name, label: label ?? name, commands: [command ?? name] }));
    return [...BUILT_IN_AGENTS, ...added];
  }

  named(name: string): Agent {
    const agent = this.all().find((each) => each.name === name);
    if (!agent) throw new Error(`There is no agent named ${name}.`);
    return agent;
  }

  labelOf(name: string): string {
    return BUILT_IN_AGENTS.find((agent) => agent.name === name)?.label ?? name;
  }

  login(machine: Machine, refresh = false): Promise<Login> {
    const agents = this.all();
    return this.#logins.get(
      `${machine.id} ${agents.map(({ commands }) => commands[0])}`,
      () => askLoginShell(machine, agents),
      refresh,
    );
  }

  async installed(machine: Machine, refresh = false): Promise<Agent[]> {
    const { installed } = await this.login(machine, refresh);
    return this.all().filter(({ name }) => installed.has(name));
  }

  /** The folder that holds our hooks there. */
  kit(machine: Machine): Promise<string> {
    const folder = machine.can.seeProfile ? quote(join(this.#profileFolder, "kit")) : '"$HOME"/.moorage/kit';
    return this.#kits.get(machine.id, () => installKit(machine, folder));
  }

  /** A terminal is worth more than its hooks, so where they cannot be installed there is nothing to run. */
  async paneSetup(machine: Machine): Promise<string> {
    const kit = await this.kit(machine).catch(() => null);
    return BUILT_IN_AGENTS.flatMap(({ integration }) => (kit && integration?.paneSetup?.(kit)) || []).join(
      "\n",
    );
  }

  /** Those that were started in the project's folder or below it. */
  conversations(
    machine: Machine,
    agent: Agent,
    { folder }: Project,
    refresh = false,
  ): Promise<StoredConversation[]> {
    const read = async () => {
      const { place } = await this.login(machine);
      const stored = (await agent.integration?.conversations(machine, { ...place, folder })) ?? [];
      return stored.filter((conversation) => folderHolds(folder, conversation.folder));
    };
    return this.#conversations.get(JSON.stringify([machine.id, agent.name, folder]), read, refresh);
  }
}
