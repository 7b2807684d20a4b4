/** Where an agent runs or would run, which decides where it keeps its files. */
export type Place = { folder: string; home: string; variables: Record<string, string> };

/** All that it takes to start an agent again in the same conversation. */
export type Resumption = Place & {
  agent: string;
  conversation: string | null;
  launcher: string[];
  flags: string[];
};
