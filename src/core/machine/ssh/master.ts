import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface as createLineReader } from "node:readline";
import { ONLY_A_RELAY } from "../../../protocol/places.ts";
import { codeOf } from "../../../protocol/reply.ts";
import { Announcer } from "../../support/announcer.ts";
import { shortFolder } from "../../support/files.ts";
import { newId } from "../../support/ids.ts";
import { offerKeys } from "../../tmux/key-agent.ts";
import { userEnvironment } from "../environment.ts";
import { withCurrentKeyAgent } from "../key-agent.ts";
import { RELAY_GREETING } from "../relay-wire.ts";
import { Heartbeat } from "./heartbeat.ts";
import { ANSWER_TIMEOUT_MS, Login, type LoginOptions, type Printing, Refused } from "./login.ts";
import { afterMarker, remoteCommand } from "./remote-command.ts";
import { type Route, spawnSsh, sshArgv } from "./route.ts";

export type ChannelKind = "shell" | "terminal" | "transfer" | "relay";

export type MasterOptions = LoginOptions & {
  route: Route;
  environment: NodeJS.ProcessEnv;
  /** It needs no shell, so a key that is held to `moorage relay` will do. That echoes as our own script would. */
  isForRelay?: boolean;
};

/** sshd's default `MaxSessions`, less the master's own channel. */
const DEFAULT_CHANNELS = 9;
/** ssh adds to the path of a control socket while it makes it. */
const MAX_CONTROL_PATH_BYTES = 90;
const KEEP_ALIVE_SECONDS = 15;

/** A ping with this says that the user types here, so that of two laptops theirs is the one whose keys are used. */
export const USER_IS_HERE = "here";

/**
 * Its first echo comes unasked, and tells that the login is complete. With builtins alone, since it runs every second.
 * A line after `!` is an errand, which another shell runs, so that it holds up no echo.
 */
const ECHO = `${offerKeys("nodeterm-rmt")}
word=${USER_IS_HERE}
{ while :; do
  case $word in
    !*) printf '%s\\n' "\${word#!}";;
    *) [ -z "$word" ] && [ -S "$moorage_keys" ] || offer_keys; echo >&3;;
  esac
  read -r word || exit 0
done | /bin/sh -s; } 3>&1`;

const asOptions = (...settings: string[]) => settings.flatMap((setting) => ["-o", setting]);

/** One ControlMaster. Its own channel echoes, which shows that it answers, and ends it when we die. */
export class Master {
  /** Rejects with the cause if the login fails. */
  readonly ready: Promise<void>;

  readonly environment: Record<string, string>;
  /** Its control socket. */
  readonly socket: string;
  /** Each line that ssh prints once it is logged in. */
  readonly complained = new Announcer<string>();
  readonly heartbeat = new Heartbeat((line) => this.#child.stdin.write(line));
  capacity = DEFAULT_CHANNELS;
  readonly channels = new Set<{ kind: ChannelKind }>();
  isClosed = false;
  readonly #argv: string[];
  readonly #route: Route;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #errands: ((hasSucceeded: boolean) => void)[] = [];
  readonly #closed = new Announcer<string>();

  /** `overrides` are settings that go before the user's. */
  constructor(
    { route, environment, isForRelay = false, ...asking }: MasterOptions,
    overrides: string[],
    printing: Printing,
  ) {
    const { folder } = asking;
    const name = `ssh-${newId(4)}`;
    const fits = Buffer.byteLength(join(folder, name)) <= MAX_CONTROL_PATH_BYTES && !/[%$:]/.test(folder);
    this.socket = join(fits ? folder : shortFolder(), name);
    this.#route = route;
    this.#argv = [...sshArgv(environment), "-S", this.socket, ...asOptions(...overrides)];
    this.environment = withCurrentKeyAgent(userEnvironment(environment));

    const login = new Login(route.label, asking, printing, (reason) => this.close(reason));
    const marker = newId();
    const argv = [
      ...this.#argv,
      // At a quieter level ssh would not say that it was refused.
      ...asOptions("ControlMaster=yes", "LogLevel=INFO", `ServerAliveInterval=${KEEP_ALIVE_SECONDS}`),
      // The two also limit how long ssh waits for a server that waits for the user.
      ...asOptions(`ServerAliveCountMax=${ANSWER_TIMEOUT_MS / 1000 / KEEP_ALIVE_SECONDS}`),
      ...["-T", "--", route.destination, remoteCommand(marker, ECHO)],
    ];
    // With no terminal of its own ssh asks through us, and before OpenSSH 8.4 only if DISPLAY is set.
    const env = { DISPLAY: ":", ...this.environment, ...login.askpass.environment };
    try {
      this.#child = spawnSsh(argv, { env, detached: true });
    } catch (error) {
      login.end();
      throw error;
    }
    this.ready = this.#follow(login, marker, isForRelay).finally(() => login.end());
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** ssh would log in by itself if the master were gone. A proxy that fails stops it. */
  channelArgv(kind: ChannelKind, command: string): string[] {
    return [
      ...this.#argv,
      ...asOptions("ControlMaster=no", "ProxyCommand=false", "BatchMode=yes"),
      ...(kind === "terminal" ? ["-tt", "-q", "-e", "none"] : ["-T"]),
      ...["--", this.#route.destination, command],
    ];
  }

  /** On the master's own channel, which is never busy. True if the script succeeds without a word. */
  runErrand(script: string): Promise<boolean> {
    if (this.isClosed) return Promise.resolve(false);
    const command = remoteCommand("''", script);
    this.#child.stdin.write(
      `![ -z "$( (${command}) 2>&1 </dev/null || echo failed)" ] && printf + || printf %s -\n`,
    );
    return new Promise((settle) => this.#errands.push(settle));
  }

  /** The listener gets the cause, as a sentence. */
  onClose(listener: (reason: string) => void): () => void {
    return this.#closed.listen(listener);
  }

  close(reason: string): void {
    if (this.isClosed) return;
    this.isClosed = true;
    const { pid, exitCode, signalCode } = this.#child;
    try {
      // Its whole group, which has its proxy. Until it is reaped, that number is no one else's.
      if (pid && exitCode === null && signalCode === null) process.kill(-pid, "SIGKILL");
    } catch {
      // macOS refuses a group that holds only a zombie.
    }
    for (const stream of this.#child.stdio) stream?.destroy();
    rmSync(this.socket, { force: true });
    this.#closed.announce(reason);
    this.heartbeat.stop();
    for (const settle of this.#errands.splice(0)) settle(false);
  }

  #takeAnswers(text: string): void {
    for (const outcome of text.match(/^[+-]+/gm)?.join("") ?? "") this.#errands.shift()?.(outcome === "+");
    this.heartbeat.takeEchoes(text.split("\n").length - 1);
  }

  #follow(login: Login, marker: string, isForRelay: boolean): Promise<void> {
    const { label } = this.#route;
    const { stdout, stderr } = this.#child;
    const said: string[] = [];
    let isLoggedIn = false;

    createLineReader(stderr).on("line", (line) => {
      if (isLoggedIn) this.complained.announce(line);
      if (!login.read(line) && line.trim()) said.splice(0, said.push(line.trim()) - 3);
    });
    const ended = () => {
      const what = isLoggedIn ? `The connection to ${label} was lost.` : `${label} could not be reached.`;
      this.close([what, ...said].join(" "));
    };
    this.#child.on("error", (error) => this.close(`ssh could not run (${codeOf(error)}). Install OpenSSH.`));
    // Its last words may come after its exit, and a proxy may keep the pipes open for good.
    this.#child.on("close", ended).on("exit", () => (isLoggedIn ? ended() : setTimeout(ended, 200)));

    return new Promise<void>((resolve, reject) => {
      const takeEchoes = afterMarker(
        marker,
        (text) => {
          if (isLoggedIn) return this.#takeAnswers(text);
          if (text === "") return;
          if (text.startsWith(RELAY_GREETING) && !isForRelay) {
            const reason = `The key for ${label} was shared by a Moorage, and runs no shell. ${ONLY_A_RELAY}`;
            reject(new Refused(reason));
            return this.close(reason);
          }
          isLoggedIn = true;
          said.length = 0;
          // So that the link's own round trip is known before anything can fill it.
          this.heartbeat.ping();
          resolve();
        },
        RELAY_GREETING,
      );
      stdout.setEncoding("utf8").on("data", (text: string) => {
        takeEchoes(text);
        if (!isLoggedIn) for (const line of text.replace(marker, "").split("\n")) login.read(line);
      });
      this.onClose((reason) => reject(login.failure(reason)));
    });
  }
}

/** How many shells each kind of work has, so that nothing slow ever stands before a sweep or a kill. */
export const LANES = { sweep: 1, watch: 1, command: 2 };
export type Lane = keyof typeof LANES;

export const SHELL_CHANNELS = Object.values(LANES).reduce((sum, count) => sum + count);
