import type { ProcessIdentity } from "../../protocol/names.ts";
import type { Sealed } from "../machine/vault.ts";

/** Where an agent runs or would run. Its variables are only those that decide where it keeps its files. */
export type Place = { folder: string; home: string; variables: Record<string, string> };

/** One agent process, with all that it takes to find its transcript once it has gone. */
export type Speaker = {
  agent: string;
  process: ProcessIdentity;
  slot: string;
  place: Place;
  conversation: string | null;
};

/** How an agent was started. Any word of it may be a secret, so it is stored only sealed. */
export type Invocation = {
  /** The words that start it. */
  launcher: string[];
  args: string[];
  /** The launcher begins with another program, such as `npx` or a sandbox, which a wake must not leave out. */
  isWrapped?: boolean;
  /** From version 0.1.0, which kept a few variables in place of the environment. */
  variables?: Record<string, string>;
};

export type Secrets = {
  invocation: Sealed;
  environment: Sealed | null;
  /** The identity of the process that they were taken from. */
  process: string | null;
};

/** All that it takes to start an agent again in the same conversation. */
export type Resumption = Place & {
  agent: string;
  conversation: string | null;
  /** It had had no turn when it was last seen. */
  isFresh?: boolean;
  /** Its permission mode as last seen, in its own words. */
  mode?: string | null;
  /** Its pane. Without one, it is the node's first. */
  slot?: string;
  /** Without them, it is started as typing its name would start it. */
  secrets?: Secrets;
  /** Why it cannot be started as it was, as a sentence. */
  missing?: string;
  /** As version 0.1.0 stored them, until its machine is reached and can seal them. */
  launcher?: string[];
  flags?: string[];
};

/** What stays of it when its node has gone. A mode could be unsafe without the flags that went with it. */
export const withoutSecrets = ({ agent, conversation, folder, home, variables }: Resumption): Resumption => ({
  ...{ agent, conversation, folder, home },
  variables: foldersAmong(variables),
});

/** Those that say where an agent keeps its files. Any other may be a secret. */
export const foldersAmong = (variables: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(variables).filter(([name]) => /_(HOME|DIR)$/.test(name)));
