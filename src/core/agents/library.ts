import type { Project } from "../../protocol/workspace.ts";
import { folderHolds } from "../machine/folders.ts";
import type { MachineHandle } from "../sessions/machines.ts";
import type { SettingsFile } from "../store/settings-file.ts";
import { Cache } from "../support/cache.ts";
import type { Clock } from "../support/clock.ts";
import type { Agent, StoredConversation } from "./agent.ts";
import { BUILT_IN_AGENTS, knownAgents } from "./catalogue.ts";
import { installKit } from "./launch.ts";
import { askLoginShell, type Login } from "./login.ts";

const CONVERSATIONS_LIFETIME_MS = 15_000;

/** What is installed on each machine, and what the agents have stored there. */
export class AgentLibrary {
  readonly #settings: SettingsFile;
  readonly #logins: Cache<Login>;
  readonly #kits: Cache<string>;
  readonly #conversations: Cache<StoredConversation[]>;

  constructor(settings: SettingsFile, clock: Clock) {
    this.#settings = settings;
    this.#logins = new Cache(clock);
    this.#kits = new Cache(clock);
    this.#conversations = new Cache(clock, CONVERSATIONS_LIFETIME_MS);
  }

  all(): Agent[] {
    return knownAgents(this.#settings.values);
  }

  named(name: string): Agent {
    const agent = this.all().find((each) => each.name === name);
    if (!agent) throw new Error(`There is no agent named ${name}.`);
    return agent;
  }

  labelOf(name: string): string {
    return BUILT_IN_AGENTS.find((agent) => agent.name === name)?.label ?? name;
  }

  login({ machine }: MachineHandle, refresh = false): Promise<Login> {
    const agents = this.all();
    return this.#logins.get(
      `${machine.id} ${agents.map(({ commands }) => commands[0])}`,
      () => askLoginShell(machine, agents),
      refresh,
    );
  }

  kit({ machine, kitFolder }: MachineHandle): Promise<string> {
    return this.#kits.get(machine.id, () => installKit(machine, kitFolder));
  }

  /** Those that were started in the project's folder or below it. */
  conversations(
    handle: MachineHandle,
    agent: Agent,
    { folder }: Project,
    refresh = false,
  ): Promise<StoredConversation[]> {
    const read = async () => {
      const { place } = await this.login(handle);
      const stored = (await agent.integration?.conversations(handle.machine, { ...place, folder })) ?? [];
      return stored.filter((conversation) => folderHolds(folder, conversation.folder));
    };
    return this.#conversations.get(JSON.stringify([handle.machine.id, agent.name, folder]), read, refresh);
  }
}
