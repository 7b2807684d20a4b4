import { join } from "node:path";
import type { Settings } from "../../protocol/settings.ts";
import type { Project } from "../../protocol/workspace.ts";
import { folderHolds } from "../machine/folders.ts";
import type { Machine } from "../machine/machine.ts";
import type { Place } from "../store/resumption.ts";
import type { SettingsFile } from "../store/settings-file.ts";
import { Cache } from "../support/caches.ts";
import type { Clock } from "../support/clock.ts";
import { quote } from "../support/programs.ts";
import type { Agent, StoredConversation } from "./agent.ts";
import { customAgent } from "./custom.ts";
import * as kinds from "./kinds/index.ts";
import { installKit, KIT, PANE_SCRIPT } from "./kit.ts";
import { type Login, readLogin } from "./login.ts";
import { placeOf } from "./variables.ts";

const BUILT_IN_AGENTS: Agent[] = Object.values(kinds).flat();

const CONVERSATIONS_LIFETIME_MS = 15_000;

/** What is installed on each machine, and what the agents have stored there. */
export class AgentLibrary {
  readonly #settings: SettingsFile;
  readonly #profileFolder: string;
  readonly #logins: Cache<Login>;
  #all: { entries: Settings["agents"]; agents: Agent[] } | null = null;
  readonly #conversations: Cache<StoredConversation[]>;

  constructor(settings: SettingsFile, profileFolder: string, clock: Clock) {
    this.#profileFolder = profileFolder;
    this.#settings = settings;
    this.#logins = new Cache(clock);
    this.#conversations = new Cache(clock, CONVERSATIONS_LIFETIME_MS);
  }

  /** Ours, and those that the user added in settings. */
  all(): Agent[] {
    const entries = this.#settings.values.agents;
    if (this.#all?.entries !== entries) {
      const added = entries.filter(({ name }) => !BUILT_IN_AGENTS.some((agent) => agent.name === name));
      this.#all = { entries, agents: [...BUILT_IN_AGENTS, ...added.map(customAgent)] };
    }
    return this.#all.agents;
  }

  named(name: string): Agent {
    const agent = this.all().find((each) => each.name === name);
    if (!agent) throw new Error(`There is no agent named ${name}.`);
    return agent;
  }

  labelOf(name: string): string {
    return this.all().find((agent) => agent.name === name)?.label ?? name;
  }

  #login(machine: Machine, refresh = false): Promise<Login> {
    const agents = this.all();
    return this.#logins.get(
      `${machine.id} ${agents.map(({ commands }) => commands[0])}`,
      () => readLogin(machine, agents),
      refresh,
    );
  }

  async installed(machine: Machine, refresh = false): Promise<Agent[]> {
    const { installed } = await this.#login(machine, refresh);
    return this.all().filter(({ name }) => installed.has(name));
  }

  /** Where it would keep its files if it were typed in that folder. */
  async placeOf(machine: Machine, agent: Agent, folder: string): Promise<Place> {
    const place = placeOf(agent, { ...(await this.#login(machine)).variables, PWD: folder }, folder);
    if (!place) throw new Error("The login shell did not tell its HOME.");
    return place;
  }

  /** Puts our hooks there if they are not. `setup` is the shell code that leads a pane's agents to them. */
  async equip(machine: Machine): Promise<{ setup: string; paneCommand: string }> {
    const folder = machine.can.seeProfile ? quote(join(this.#profileFolder, "kit")) : '"$HOME"/.moorage/kit';
    const setupIn = (kit: string) =>
      BUILT_IN_AGENTS.flatMap(({ integration }) => integration?.paneSetup?.(kit) ?? []).join("\n");
    const kit = await installKit(machine, folder, setupIn(KIT));
    const script = quote(`${kit}/${PANE_SCRIPT}`);
    return {
      setup: setupIn(kit),
      paneCommand: `exec /bin/sh -c '[ -r "$0" ] && exec /bin/sh "$0"; exec "$SHELL" -l' ${script}`,
    };
  }

  /** Those that were started in the project's folder or below it. */
  conversations(
    machine: Machine,
    agent: Agent,
    { folder }: Project,
    refresh = false,
  ): Promise<StoredConversation[]> {
    const read = async () => {
      const place = await this.placeOf(machine, agent, folder);
      const { PATH = "" } = (await this.#login(machine)).variables;
      const stored =
        (await agent.integration?.conversations(machine, {
          ...place,
          variables: { ...place.variables, PATH },
        })) ?? [];
      return stored.filter((conversation) => folderHolds(folder, conversation.folder));
    };
    return this.#conversations.get(JSON.stringify([machine.id, agent.name, folder]), read, refresh);
  }
}
