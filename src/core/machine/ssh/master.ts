import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface as createLineReader } from "node:readline";
import { formatDuration } from "../../../protocol/format.ts";
import { codeOf, reasonOf } from "../../../protocol/reply.ts";
import { Announcer } from "../../support/announcer.ts";
import { shortFolder } from "../../support/files.ts";
import { newId } from "../../support/ids.ts";
import { userEnvironment } from "../environment.ts";
import { type Ask, Askpass } from "./askpass.ts";
import { afterMarker, remoteCommand } from "./remote-command.ts";
import { type Route, spawnSsh, sshArgv } from "./route.ts";

/** Trying again unasked will not help, and may get the user locked out. */
export class Refused extends Error {}

export type ChannelKind = "shell" | "terminal" | "transfer";

export type MasterOptions = {
  route: Route;
  environment: NodeJS.ProcessEnv;
  /** A private folder, for the control socket and for ssh's questions. */
  folder: string;
  ask: Ask;
};

/** sshd's default `MaxSessions`, less the master's own channel. */
const DEFAULT_CHANNELS = 9;
const LOGIN_TIMEOUT_MS = 30_000;
const ANSWER_TIMEOUT_MS = 300_000;
/** ssh adds to the path of a control socket while it makes it. */
const MAX_CONTROL_PATH_BYTES = 90;
const REFUSAL =
  /Permission denied|Host key verification failed|Too many authentication|Bad (configuration|owner)/;

/** The user's config may ask for these, which suit an interactive login and would break ours. */
const PLAIN = ["RemoteCommand=none", "PermitLocalCommand=no", "ControlPersist=no", "ClearAllForwardings=yes"];
const options = (...settings: string[]) => [...PLAIN, ...settings].flatMap((setting) => ["-o", setting]);

/** One ControlMaster. Its own channel echoes, which shows that it answers, and ends it when we die. */
export class Master {
  /** Rejects with the cause if the login fails. */
  readonly ready: Promise<void>;

  readonly environment: Record<string, string>;
  /** Its control socket. */
  readonly socket: string;
  /** Each line that ssh prints once it is logged in. */
  readonly complained = new Announcer<string>();
  capacity = DEFAULT_CHANNELS;
  readonly channels = new Set<{ kind: ChannelKind }>();
  /** Since its last echo. */
  silentSeconds = 0;
  isClosed = false;
  readonly #argv: string[];
  readonly #route: Route;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #echoed = new Announcer();
  #pings = 0;
  #echoes = 0;
  readonly #closed = new Announcer<string>();

  constructor({ route, environment, folder, ask }: MasterOptions) {
    const name = `ssh-${newId(4)}`;
    const fits = Buffer.byteLength(join(folder, name)) <= MAX_CONTROL_PATH_BYTES && !/[%$:]/.test(folder);
    this.socket = join(fits ? folder : shortFolder(), name);
    this.#route = route;
    this.#argv = [...sshArgv(environment), "-S", this.socket];
    this.environment = userEnvironment(environment);

    const askpass = new Askpass(folder, ask);
    const marker = newId();
    const argv = [
      ...this.#argv,
      // At a quieter level ssh would not say that it was refused.
      ...options("ControlMaster=yes", "ServerAliveInterval=15", "LogLevel=INFO"),
      ...["-T", "--", route.destination, remoteCommand(marker, "exec cat")],
    ];
    // With no terminal of its own ssh asks through us, and before OpenSSH 8.4 only if DISPLAY is set.
    const env = { DISPLAY: ":", ...this.environment, ...askpass.environment };
    this.#child = spawnSsh(argv, { env, detached: true });
    this.#child.stdout.setEncoding("utf8").on(
      "data",
      afterMarker(marker, (text) => {
        this.#echoes += text.length;
        this.silentSeconds = 0;
        this.#echoed.announce();
      }),
    );
    this.ready = this.#logIn(askpass).finally(() => askpass.close());
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** ssh would log in by itself if the master were gone. A proxy that fails stops it. */
  channelArgv(kind: ChannelKind, command: string): string[] {
    return [
      ...this.#argv,
      ...options("ControlMaster=no", "ProxyCommand=false", "BatchMode=yes"),
      ...(kind === "terminal" ? ["-tt", "-q", "-e", "none"] : ["-T"]),
      ...["--", this.#route.destination, command],
    ];
  }

  /** The listener gets the cause, as a sentence. */
  onClose(listener: (reason: string) => void): () => void {
    return this.#closed.listen(listener);
  }

  /** One of its channels has delivered something. */
  hear(): void {
    this.silentSeconds = 0;
  }

  ping(): void {
    this.#pings++;
    this.#child.stdin.write("\n");
  }

  /** True once all that this connection has sent so far is at the other machine. False if it closes first. */
  echo(): Promise<boolean> {
    this.ping();
    const ping = this.#pings;
    return this.#until(() => this.#echoes >= ping);
  }

  /** Tells a channel that failed by itself from one that went with its master. */
  answers(withinMs: number): Promise<boolean> {
    this.ping();
    return this.#until(() => true, withinMs);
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
  }

  /** Waits for an echo after which the condition holds. */
  #until(holds: () => boolean, withinMs?: number): Promise<boolean> {
    if (this.isClosed) return Promise.resolve(false);
    return new Promise((resolve) => {
      const settle = (answered: boolean) => {
        clearTimeout(timer);
        for (const stop of listeners) stop();
        resolve(answered);
      };
      const timer = withinMs === undefined ? undefined : setTimeout(settle, withinMs, false);
      const listeners = [
        this.#echoed.listen(() => holds() && settle(true)),
        this.onClose(() => settle(false)),
      ];
    });
  }

  #logIn(askpass: Askpass): Promise<void> {
    const { label } = this.#route;
    const said: string[] = [];
    let isRefused = false;
    let timer: NodeJS.Timeout | undefined;
    const allow = (ms: number, what: string) => {
      clearTimeout(timer);
      if (!this.isClosed) timer = setTimeout(() => this.close(`${what} within ${formatDuration(ms)}.`), ms);
    };
    allow(LOGIN_TIMEOUT_MS, `${label} did not answer`);

    createLineReader(this.#child.stderr).on("line", (line) => {
      const answered = askpass.take(line);
      if (!answered) {
        if (isLoggedIn) this.complained.announce(line);
        if (line.trim()) said.splice(0, said.push(line.trim()) - 3);
        return;
      }
      isRefused = true;
      allow(ANSWER_TIMEOUT_MS, `The question about ${label} was not answered`);
      answered.then(
        () => {
          isRefused = false;
          allow(LOGIN_TIMEOUT_MS, `${label} did not answer`);
        },
        // Closed, since ssh would take a refusal for an empty password, and try that.
        (error) => isLoggedIn || this.close(reasonOf(error)),
      );
    });
    let isLoggedIn = false;
    const ended = () => {
      const what = isLoggedIn ? `The connection to ${label} was lost.` : `${label} could not be reached.`;
      this.close([what, ...said].join(" "));
    };
    this.#child.on("error", (error) => this.close(`ssh could not run (${codeOf(error)}). Install OpenSSH.`));
    // Its last words may come after its exit, and a proxy may keep the pipes open for good.
    this.#child.on("close", ended).on("exit", () => (isLoggedIn ? ended() : setTimeout(ended, 200)));

    return new Promise<void>((resolve, reject) => {
      const stopListening = this.#echoed.listen(() => {
        stopListening();
        isLoggedIn = true;
        said.length = 0;
        resolve();
      });
      this.onClose((reason) =>
        reject(isRefused || REFUSAL.test(reason) ? new Refused(reason) : new Error(reason)),
      );
    }).finally(() => clearTimeout(timer));
  }
}

/** How many shells each kind of work has, so that nothing slow ever stands before a sweep or a kill. */
export const LANES = { sweep: 1, watch: 1, command: 2 };
export type Lane = keyof typeof LANES;

export const SHELL_CHANNELS = Object.values(LANES).reduce((sum, count) => sum + count);
