import type { Sandbox } from "./sandbox.ts";

/** Ways to leave a session's tree. Each writes its pid to a file of its name, and then sleeps. */
const ESCAPES = {
  nohup: (sleeper) => `(nohup ${sleeper} >/dev/null 2>&1 &)`,
  setsid: (sleeper) => `setsid -f ${sleeper} </dev/null >/dev/null 2>&1`,
  "double-fork": (sleeper) => `( (trap '' HUP; ${sleeper}) & )`,
  "env-i": (sleeper) => `(env -i nohup ${sleeper} >/dev/null 2>&1 &)`,
  "env-i-setsid": (sleeper) => `env -i setsid -f ${sleeper}`,
  deaf: (sleeper) => `(trap '' HUP TERM; ${sleeper} &)`,
};

export type Escape = keyof typeof ESCAPES;
export const ALL_ESCAPES = Object.keys(ESCAPES) as Escape[];

export const sleeper = (file: string) => `sh -c 'echo $$ >"$0"; exec sleep 600' ${file}`;

export async function escapeFrom(
  box: Sandbox,
  name: string,
  ways: Escape[],
  socket = "node-terminal",
): Promise<number[]> {
  const pids: number[] = [];
  for (const way of ways) {
    await box.type(name, ESCAPES[way](sleeper(`${name}-${way}`)), socket);
    pids.push(await box.pidFrom(`${name}-${way}`));
  }
  return pids;
}
