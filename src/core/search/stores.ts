import { homedir } from "node:os";
import { resolve } from "node:path";
import { reasonOf } from "../../protocol/reply.ts";
import type { AgentLibrary } from "../agents/library.ts";
import { copyFolder } from "../agents/transcript-copies.ts";
import type { Machine } from "../machine/machine.ts";
import { type Layout, resumptionsOf } from "../store/layout.ts";
import { foldersAmong, type Place } from "../store/resumption.ts";
import type { AgentStore } from "../store/search/catalogue.ts";

type Parts = { layout: Layout; agents: AgentLibrary; environment: NodeJS.ProcessEnv };

/** An agent that runs now. It may not be stored with a node yet, or have none. */
export type Running = { agent: string; place: Place };

/** Every folder of this machine in which an agent may keep conversations, whether or not it is there. */
export async function storesOn(
  machine: Machine,
  { layout, agents, environment }: Parts,
  running: Promise<Running[]> | Running[] = [],
) {
  const home = environment.HOME ?? homedir();
  const stores = new Map<string, AgentStore>();
  const warnings = new Set<string>();
  const recording = new Map(
    agents.all().flatMap((agent) => (agent.integration?.record ? [[agent.name, agent]] : [])),
  );

  function add(agent: string, { folder, home, variables }: Place, copy?: string): void {
    const place = { folder, home, variables: foldersAmong(variables) };
    for (const named of recording.get(agent)?.integration?.record?.stores(place) ?? []) {
      const own = resolve(place.folder, named);
      const store = { agent, place, folder: (copy ?? "") + own, original: copy ? own : null };
      if (!stores.has(`${agent} ${store.folder}`)) stores.set(`${agent} ${store.folder}`, store);
    }
  }

  const atLogin = [...recording.values()].map((agent) =>
    agents.placeOf(machine, agent, home).then(
      (place) => add(agent.name, place),
      (error) => warnings.add(`Stores that your login shell moves may be missing. ${reasonOf(error)}`),
    ),
  );
  await Promise.all(atLogin);
  for (const agent of recording.keys()) add(agent, { folder: home, home, variables: {} });
  for (const node of layout.nodesOn(machine.id))
    for (const resumption of resumptionsOf(node)) {
      const { agent, conversation } = resumption;
      add(agent, resumption);
      if (conversation && recording.get(agent)?.integration?.cleansUp)
        add(agent, resumption, copyFolder(home, node.id, conversation));
    }
  for (const ended of layout.ended.all())
    if (ended.machine === machine.id) add(ended.resumption.agent, ended.resumption);
  for (const { agent, place } of await running) add(agent, place);
  return { stores: [...stores.values()], warnings: [...warnings] };
}
