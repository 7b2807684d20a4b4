import PQueue from "p-queue";
import type { Memory } from "../../../protocol/memory.ts";
import type { ProcessIdentity, Socket } from "../../../protocol/names.ts";
import { attempt } from "../../../protocol/reply.ts";
import type { RunOptions, RunResult } from "../../support/programs.ts";
import { TMUX_TIMEOUT_MS } from "../../tmux/command.ts";
import { LIST_PANES } from "../../tmux/listing.ts";
import { type Listings, listedSessions, unlisted } from "../../tmux/session.ts";
import { confinementScript } from "../environment.ts";
import type { FedResult, Feed } from "../feed.ts";
import type { Answers, Sections } from "../fences.ts";
import type {
  CommandLine,
  Details,
  Dialled,
  Effort,
  Machine,
  OpenSocket,
  Pty,
  PtyListener,
  QuickLook,
  RunningProcess,
  SignalName,
  SignalOutcome,
  TerminalSize,
} from "../machine.ts";
import { startingPointsOf } from "../relevance.ts";
import type { Snapshot, SnapshotRequest } from "../snapshot.ts";
import { TmuxClients } from "../tmux/clients.ts";
import { listSocket } from "../tmux/list-socket.ts";
import { type LinkOptions, SshLink } from "./link.ts";
import type { Lane } from "./master.ts";
import { feedOverLink, pourPaced } from "./paced-input.ts";
import { programResult, programScript } from "./remote-command.ts";
import { remoteLinux } from "./remote-linux.ts";
import { remotePs } from "./remote-ps.ts";
import { RemotePty } from "./remote-pty.ts";
import type { Route } from "./route.ts";
import { type ScriptRunner, Shells, withPreamble } from "./shells.ts";
import { type Probe, type RemoteSystem, signalProbe } from "./system.ts";
import { dialThrough } from "./tunnels.ts";
import { filesProbe, tmuxProbe } from "./watch-probe.ts";

/** For the way there and back, on top of what the work itself may take. */
const TRAVEL_MS = 10_000;
/** Two clocks that differ by less are taken as one. */
const SKEW_SLACK_MS = 5000;

const LIST_OPTIONS = { timeoutMs: TMUX_TIMEOUT_MS };

type ListingAnswers = Answers<Socket | "clue" | "now">;

/** A machine that is reached through the system's OpenSSH. Nothing is installed there. */
export class SshMachine implements Machine {
  readonly id: string;
  readonly label: string;
  readonly route: Route;
  readonly link: SshLink;
  readonly pulse = null;
  readonly can = { bePolled: false, noticeSessions: true, seeProfile: false, seeSupervisor: false };
  readonly socket = "nodeterm-rmt";
  readonly tmuxClients: TmuxClients = new TmuxClients(this);
  readonly #shells: ScriptRunner;
  /** What runs before everything, where this borrows the link and the shells of another. */
  readonly #preamble: string | null;
  /** Of the two shells for commands, one is always free of lengthy ones. */
  readonly #lengthy = new PQueue({ concurrency: 1 });
  #known: RemoteSystem | undefined;
  #skewMs = 0;

  constructor(options: LinkOptions | { route: Route; lender: SshMachine; preamble: string }) {
    this.route = options.route;
    this.id = options.route.id;
    this.label = options.route.label;
    const borrows = "lender" in options;
    this.link = borrows ? options.lender.link : new SshLink(options);
    this.#preamble = borrows ? options.preamble : null;
    this.#shells = borrows
      ? withPreamble(options.lender.#shells, options.preamble)
      : new Shells(this.link, this.label);
  }

  async run(argv: string[], options: RunOptions): Promise<RunResult> {
    const send = () =>
      this.#shells.run("command", { program: programScript(argv, options) }, options.timeoutMs + TRAVEL_MS);
    const { program } = await (options.timeoutMs > TMUX_TIMEOUT_MS ? this.#lengthy.add(send) : send());
    return programResult(argv, options, program, this.label);
  }

  openPty(argv: string[], size: TerminalSize, listener: PtyListener): Promise<Pty> {
    return RemotePty.open(this.link, this.#afterPreamble(argv), size, listener);
  }

  async runUrgently(argv: string[], timeoutMs: number): Promise<boolean> {
    return (await this.link.main()).runErrand(programScript(this.#afterPreamble(argv), { timeoutMs }));
  }

  feed(argv: string[], feed: Feed): Promise<FedResult> {
    return feedOverLink(this.link, this.#afterPreamble(argv), feed);
  }

  async dial(port: number): Promise<Dialled> {
    const master = await this.link.main();
    const socket = await dialThrough(master, port);
    return {
      socket,
      send: (bytes) => pourPaced(master, socket, { bytes }),
      isLinkWhole: () => master.heartbeat.echo(),
    };
  }

  async memory(): Promise<Memory> {
    return this.#probe("command", (await this.#system()).memory);
  }

  async listSockets(): Promise<Listings> {
    const asked = await attempt(async () => {
      const system = await this.#system();
      return {
        listings: await this.#listings(
          system,
          await this.#shells.run(
            "command",
            listingSections(system, this.tmuxClients),
            2 * TMUX_TIMEOUT_MS + TRAVEL_MS,
          ),
        ),
      };
    });
    return asked.ok ? asked.listings : unlisted(asked.reason);
  }

  /** One round trip. */
  async snapshot(request: SnapshotRequest): Promise<Snapshot> {
    const sweep = await attempt(async (): Promise<Snapshot> => {
      const system = await this.#system();
      const table = system.table(request);
      // The clock goes last, where it is read closest to its arrival.
      const { now, ...sockets } = listingSections(system, this.tmuxClients);
      const sections = { ...sockets, ...table.sections, ...system.memory.sections, now };
      const answers = await this.#shells.run("sweep", sections, system.sweepTimeoutMs);
      const listings = await this.#listings(system, answers);
      return {
        listings,
        memory: await attempt(async () => ({ memory: await system.memory.read(answers) })),
        table: await attempt(async () => ({
          rows: await table.read(answers, startingPointsOf(listings, request.knownPids)),
        })),
        selfPid: null,
      };
    });
    return sweep.ok
      ? sweep
      : { listings: unlisted(sweep.reason), memory: sweep, table: sweep, selfPid: null };
  }

  async identify(pids: number[]): Promise<RunningProcess[]> {
    return (await this.#system()).identify(pids);
  }

  /** Nothing of ours runs there that could tell. */
  watch(): () => void {
    return () => {};
  }

  async quickLook({ pids, files, listen }: Parameters<Machine["quickLook"]>[0]): Promise<QuickLook> {
    const [processStates, texts] = [(await this.#system()).processStates(pids), filesProbe(files)];
    const tmux = tmuxProbe(this.tmuxClients);
    const sections = {
      ...processStates.sections,
      ...texts.sections,
      digest: listen ? tmux.sections.digest : ":",
    };
    const answers = await this.#shells.run("watch", sections, 2 * TMUX_TIMEOUT_MS + TRAVEL_MS);
    return {
      processes: await processStates.read(answers),
      files: await texts.read(answers),
      outdates: await tmux.read(answers),
    };
  }

  async inspect(pids: number[], variables: string[]): Promise<Details[]> {
    return (await this.#system()).inspect(pids, variables);
  }

  async efforts(pids: number[]): Promise<Effort[]> {
    return (await this.#system()).efforts(pids);
  }

  async sockets(pids: number[]): Promise<OpenSocket[]> {
    return (await this.#system()).sockets(pids);
  }

  async commandLines(): Promise<CommandLine[]> {
    return (await this.#system()).commandLines();
  }

  async signal(targets: ProcessIdentity[], signals: SignalName[]): Promise<SignalOutcome[]> {
    return targets.length === 0
      ? []
      : this.#probe("sweep", signalProbe(await this.#system(), targets, signals));
  }

  confinedTo(folder: string): Machine {
    return new SshMachine({ route: this.route, lender: this, preamble: confinementScript(folder) });
  }

  dispose(): void {
    if (this.#preamble === null) this.link.disconnect();
  }

  #afterPreamble(argv: string[]): string[] {
    return this.#preamble ? ["/bin/sh", "-c", `${this.#preamble}\nexec "$@"`, "moorage", ...argv] : argv;
  }

  async #system(): Promise<RemoteSystem> {
    const name = await this.#shells.system();
    this.#known ??=
      name === "Linux"
        ? remoteLinux((lane, probe) => this.#probe(lane, probe))
        : remotePs(this, name === "Darwin");
    return this.#known;
  }

  async #probe<Result, Name extends string>(lane: Lane, probe: Probe<Result, Name>): Promise<Result> {
    return probe.read(await this.#shells.run(lane, probe.sections, (await this.#system()).sweepTimeoutMs));
  }

  async #listings(system: RemoteSystem, answers: ListingAnswers): Promise<Listings> {
    const list = (socket: Socket) => {
      const inHand = [answers[socket]];
      return listSocket(this, socket, {
        ask: async () => {
          const answer = inHand.pop();
          return answer
            ? programResult(["tmux"], LIST_OPTIONS, answer, this.label)
            : this.run(this.tmuxClients.argv(socket, LIST_PANES), LIST_OPTIONS);
        },
        hiddenServer: (path) => system.hiddenServer(path, answers.clue.stdout),
      });
    };
    const skewMs = Date.now() - Number.parseInt(answers.now.stdout, 10) * 1000;
    const [own, overSsh] = await Promise.all([list("node-terminal"), list("nodeterm-rmt")]);
    const listings = { "node-terminal": own, "nodeterm-rmt": overSsh };
    // On our clock, or a machine whose own is hours behind would look idle for hours.
    if (Math.abs(skewMs - this.#skewMs) > SKEW_SLACK_MS) this.#skewMs = skewMs;
    for (const session of listedSessions(listings)) {
      session.lastOutputAt += this.#skewMs;
      session.lastInputAt += this.#skewMs;
    }
    return listings;
  }
}

const listingSections = (system: RemoteSystem, clients: TmuxClients): Sections<keyof ListingAnswers> => ({
  "node-terminal": programScript(clients.argv("node-terminal", LIST_PANES), LIST_OPTIONS),
  "nodeterm-rmt": programScript(clients.argv("nodeterm-rmt", LIST_PANES), LIST_OPTIONS),
  clue: system.socketClue,
  now: "date +%s",
});
