import type { ChildProcessWithoutNullStreams, SpawnOptionsWithoutStdio } from "node:child_process";
import { spawn } from "node:child_process";
import { resolve } from "node:path";
import { fingerprint } from "../../support/ids.ts";
import { outputOf } from "../../support/programs.ts";
import { userEnvironment } from "../environment.ts";
import { runProgram } from "../run-program.ts";

/** `id` is who `ssh -G` says that a machine is, and `label` what the user calls it. */
export type Route = { id: string; label: string; destination: string };

const LONGEST_SHOWN_PROXY = 60;

export function sshArgv({ MOORAGE_SSH_CONFIG }: NodeJS.ProcessEnv): string[] {
  // Programs are run from the root folder.
  return MOORAGE_SSH_CONFIG ? ["ssh", "-F", resolve(MOORAGE_SSH_CONFIG)] : ["ssh"];
}

const hostAsTyped = (destination: string) =>
  destination.replace(/^ssh:\/\/(.*?)(:\d+)?\/?$/, "$1").replace(/.*@/, "");

export const labelOf = (destination: string): string => destination.replace(/^ssh:\/\/(.*?)\/?$/, "$1");

export function parseRoute(destination: string, config: string): Route {
  const option = (name: string) => new RegExp(`^${name} (.+)$`, "m").exec(config)?.[1];
  const [user, host, port] = [option("user"), option("hostname")?.toLowerCase(), option("port")];
  if (!user || !host || !port) throw new Error(`ssh did not say where ${destination} leads.`);
  const address =
    port === "22" ? `${user}@${host}` : `${user}@${host.includes(":") ? `[${host}]` : host}:${port}`;
  // ssh leaves `%n` unexpanded here, and it may be all that tells two machines apart.
  const [jump, command] = ["proxyjump", "proxycommand"].map((name) =>
    option(name)?.replace(/%[%n]/g, (token) => (token === "%n" ? hostAsTyped(destination) : token)),
  );
  // A proxy's command line may hold a token.
  const proxy =
    jump && jump.length <= LONGEST_SHOWN_PROXY
      ? jump
      : (jump ?? command) && fingerprint(jump ?? command ?? "", 12);
  return { id: proxy ? `${address} via ${proxy}` : address, label: labelOf(destination), destination };
}

/** The user's config may ask for the opposite of these, which suits another use of ssh and would break ours. */
const PLAIN = ["RemoteCommand=none", "PermitLocalCommand=no", "ControlPersist=no", "ClearAllForwardings=yes"];
/** Before OpenSSH 8.7 there are no such settings, and ssh refuses them. */
const PLAIN_IF_KNOWN = ["SessionType=default", "StdinNull=no", "ForkAfterAuthentication=no"];

/** Where a destination leads now, and the settings to give ssh for it. */
export async function readConfig(destination: string, environment: NodeJS.ProcessEnv) {
  const argv = [...sshArgv(environment), "-G", "-T", "-o", "RemoteCommand=none", "--", destination, "true"];
  const config = outputOf("ssh", await runProgram(argv, { timeoutMs: 15_000 }, userEnvironment(environment)));
  const overrides = /^sessiontype /m.test(config) ? [...PLAIN, ...PLAIN_IF_KNOWN] : PLAIN;
  return { route: parseRoute(destination, config), overrides };
}

export const findRoute = async (destination: string, environment: NodeJS.ProcessEnv): Promise<Route> =>
  (await readConfig(destination, environment)).route;

/** Throws if there is no descriptor left for its pipes. Any other failure is the child's `error` event. */
export function spawnSsh(
  [program = "", ...args]: string[],
  options: SpawnOptionsWithoutStdio,
): ChildProcessWithoutNullStreams {
  const child = spawn(program, args, { ...options, cwd: "/" }).on("error", () => {});
  if (!child.stdin) throw new Error("ssh could not run: too many files are open (EMFILE).");
  child.stdin.on("error", () => {});
  return child;
}
