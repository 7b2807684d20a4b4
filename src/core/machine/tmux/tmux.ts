import { setTimeout as delay } from "node:timers/promises";
import PQueue from "p-queue";
import type { Socket } from "../../../protocol/names.ts";
import { unwrap } from "../../../protocol/reply.ts";
import type { Scheme } from "../../../protocol/terminals.ts";
import { Announcer } from "../../support/announcer.ts";
import { Cache } from "../../support/caches.ts";
import { systemClock } from "../../support/clock.ts";
import { newId } from "../../support/ids.ts";
import { outputOf, SCRIPT_SHELL } from "../../support/programs.ts";
import { alertCommands } from "../../tmux/alerts.ts";
import { listArrangement, parseArrangement } from "../../tmux/arrangement.ts";
import {
  exactId,
  NOT_THAT_SESSION,
  onlyIfAlive,
  TMUX_TIMEOUT_MS,
  type TmuxCommand,
} from "../../tmux/command.ts";
import { type Launch, markCommands } from "../../tmux/launch.ts";
import { PAUSED_OPTION } from "../../tmux/launcher.ts";
import { foundNoServer, lostServer } from "../../tmux/listing.ts";
import { AT_BOTTOM, resizeWindow, windowOptions } from "../../tmux/options.ts";
import { schemeCommand } from "../../tmux/scheme.ts";
import { SERVER_START_TIMEOUT_MS, startServerScript } from "../../tmux/server.ts";
import type { Listings, Pane, Stamp, TmuxSession } from "../../tmux/session.ts";
import { stampCommands } from "../../tmux/stamp.ts";
import { listShownPanes, parseShownPanes, type StillPane } from "../../tmux/still.ts";
import { gapBetween, parseVersion, type TmuxVersion, type VersionGap } from "../../tmux/version.ts";
import { forgetTyping } from "../../tmux/visits.ts";
import type { Machine, Pty, PtyListener, TerminalSize } from "../machine.ts";
import { type HistoryRequest, readHistory } from "./history.ts";
import { launchPane } from "./launch-pane.ts";
import { readScreens } from "./screens.ts";
import { type NewSession, type Outfit, outfitCommands, startSteps } from "./start.ts";

/** A package manager may replace tmux at any time. This is long enough for the attaches of one pan to share a look. */
const VERSION_LIFETIME_MS = 2000;
const LONGEST_REST_MS = 1000;

/** What we ask of tmux on one machine. */
export class Tmux {
  /** By socket, as last compared. */
  readonly gaps = new Map<Socket, VersionGap>();
  readonly gapsChanged = new Announcer();
  readonly #machine: Machine;
  readonly #slowCommands = new Map<Socket, PQueue>();
  readonly #stills = new PQueue({ concurrency: 1 });
  #stillsRestUntil = 0;
  readonly #installed = new Cache<TmuxVersion>(systemClock, VERSION_LIFETIME_MS);
  readonly #comparisons = new Cache<VersionGap | null>(systemClock, VERSION_LIFETIME_MS);

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  /** The installed one, which need not be a running server's. */
  version(): Promise<TmuxVersion> {
    return this.#installed.get("", async () =>
      parseVersion(outputOf("tmux", await this.#machine.run(["tmux", "-V"], { timeoutMs: TMUX_TIMEOUT_MS }))),
    );
  }

  /** Turns to a server's own program if it needs that. Null if it is now talked to in its own version. */
  compareVersions({ socket, serverPid, serverVersion }: TmuxSession): Promise<VersionGap | null> {
    return this.#comparisons.get(`${socket} ${serverPid}`, async () => {
      const { tmuxClients } = this.#machine;
      const installed = await this.version();
      const differs = installed.text !== serverVersion;
      if (differs) await tmuxClients.seekOwnProgram(socket, serverPid);
      const gap =
        differs && !tmuxClients.usesOwnProgram(socket)
          ? gapBetween(serverPid, parseVersion(serverVersion), installed)
          : null;
      if (gap) this.gaps.set(socket, gap);
      if (gap || this.gaps.delete(socket)) this.gapsChanged.announce();
      return gap;
    });
  }

  /** `list` is asked first because it recovers a deleted socket, or a second server would hide the first. */
  async start(session: NewSession, list: () => Promise<Listings>, needsOwnScope: () => Promise<boolean>) {
    const { socket } = session;
    const tryOnce = async () => {
      const [listings, installed] = await Promise.all([list(), this.version()]);
      const { serverPid, sessions } = unwrap(listings[socket]);
      if (serverPid === null) {
        const input = startServerScript(socket, await needsOwnScope(), this.#machine.can.seeSupervisor);
        const started = await this.#machine.run(SCRIPT_SHELL, {
          timeoutMs: SERVER_START_TIMEOUT_MS,
          input,
        });
        if (started.status !== 0) return started;
      }
      if (sessions[0]) await this.compareVersions(sessions[0]);
      const version = sessions[0] ? parseVersion(sessions[0].serverVersion) : installed;
      // If that server has just exited, tmux itself would start the next, in the wrong place.
      const flags = version.atLeast(3, 2) && installed.atLeast(3, 2) ? ["-N"] : [];
      const [first, ...rest] = startSteps(session, version);
      if (!first) throw new Error("A session needs a pane.");
      const result = await launchPane(this.#machine, socket, first, flags);
      for (const step of result.status === 0 ? rest : [])
        outputOf("tmux", await launchPane(this.#machine, socket, step, flags));
      return result;
    };
    const result = await tryOnce();
    outputOf("tmux", lostServer(result) || foundNoServer(result) ? await tryOnce() : result);
  }

  /** Starts a dead pane again, below its scrollback. */
  async respawn(session: TmuxSession, paneId: string, stamp: Stamp, launch: Launch): Promise<void> {
    const commands = (argv: string[]) => [
      onlyIfAlive(session, [
        ["respawn-pane", "-t", paneId, ...argv],
        ...markCommands(paneId, launch),
        ...forgetTyping(session),
        ...stampCommands(exactId(session), stamp),
      ]),
    ];
    if (outputOf("tmux", await launchPane(this.#machine, session.socket, { launch, commands })))
      throw new Error(`${session.name} no longer exists.`);
  }

  /** Types a line at a shell's prompt. */
  typeLine(session: TmuxSession, pane: Pane, line: string): Promise<string> {
    return this.within(session, [
      ["send-keys", "-t", pane.id, "-l", line],
      ["send-keys", "-t", pane.id, "Enter"],
    ]);
  }

  stamp(session: TmuxSession, stamp: Stamp): Promise<string> {
    return this.within(session, stampCommands(exactId(session), stamp));
  }

  async adopt(session: TmuxSession, outfit: Outfit): Promise<void> {
    const [target, version] = [exactId(session), parseVersion(session.serverVersion)];
    await this.within(session, [
      ...outfitCommands(target, outfit, version),
      ...windowOptions(target, version),
      ...alertCommands(target, version),
    ]);
  }

  /**
   * Whether it is gone is for a listing to say. tmux forks to log a pane out, which is slow in a large server. It goes
   * before all captures, since what was checked for it grows old.
   */
  kill(session: TmuxSession, unlessAttached: boolean): Promise<string> {
    const condition = unlessAttached ? "#{==:#{session_attached},0}" : undefined;
    const kill = onlyIfAlive(session, [["kill-session", "-t", exactId(session)]], condition);
    return this.#slowCommandsOf(session).add(() => this.run(session.socket, [kill]), { priority: 1 });
  }

  async attach(
    session: TmuxSession,
    { resize, scheme, ...size }: TerminalSize & { resize: boolean; scheme?: Scheme | null },
    listener: PtyListener,
  ): Promise<Pty> {
    const gap = await this.compareVersions(session);
    if (gap && !gap.canAttach) throw new Error(`${gap.cause} See "moorage doctor".`);
    const features = parseVersion(session.serverVersion).atLeast(3, 2)
      ? ["-T", "256,RGB,clipboard,focus,strikethrough,usstyle,hyperlinks"]
      : [];
    const fitting = [
      ...(resize ? [resizeWindow(exactId(session), size)] : []),
      ...(scheme === undefined ? [] : [schemeCommand(exactId(session), scheme)]),
    ];
    // Over SSH the command is run again after a blip, when these may be long out of date.
    if (fitting.length > 0 && this.#machine.link.destination) await this.within(session, fitting.splice(0));
    const attach = onlyIfAlive(session, [...fitting, ["attach-session", "-E", "-t", session.id]]);
    return this.#machine.openPty(
      this.#machine.tmuxClients.argv(session.socket, [attach], features),
      size,
      listener,
    );
  }

  resize(session: TmuxSession, size: TerminalSize): Promise<string> {
    return this.within(session, [resizeWindow(exactId(session), size)]);
  }

  setScheme(session: TmuxSession, scheme: Scheme): Promise<string> {
    return this.within(session, [schemeCommand(exactId(session), scheme)]);
  }

  async redraw(session: TmuxSession): Promise<void> {
    const clients = await this.within(session, [["list-clients", "-t", session.id, "-F", "#{client_name}"]]);
    const refreshes = clients
      .split("\n")
      .filter(Boolean)
      .map((client) => ["refresh-client", "-t", client]);
    if (refreshes.length > 0) await this.run(session.socket, refreshes);
  }

  /** What its window shows. One is taken at a time, and each is followed by as long a rest, to leave a slow link room. */
  still(session: TmuxSession, signal: AbortSignal): Promise<StillPane[]> {
    const take = async () => {
      await delay(Math.max(0, this.#stillsRestUntil - performance.now()));
      signal.throwIfAborted();
      const began = performance.now();
      const panes = await this.shownPanes(session);
      const screens = await readScreens(
        this.#machine,
        session.socket,
        panes.map(({ id }) => id),
      );
      this.#stillsRestUntil = performance.now() + Math.min(performance.now() - began, LONGEST_REST_MS);
      return panes.map((pane, index) => ({ ...pane, lines: screens[index]?.split("\n") ?? [] }));
    };
    return this.#stills.add(take);
  }

  leaveCopyMode(
    session: TmuxSession,
    when: "always" | "at-bottom",
    target = exactId(session),
  ): Promise<string> {
    const cancel = ["send-keys", "-t", target, "-X", "cancel"];
    const condition = when === "always" ? "#{pane_in_mode}" : `#{&&:#{pane_in_mode},${AT_BOTTOM}}`;
    return this.run(session.socket, [onlyIfAlive(session, [cancel], condition, target)]);
  }

  /** Up to the last line that has text. */
  async history(session: TmuxSession, request: HistoryRequest): Promise<string> {
    return (await this.#read(session, { ...request, hidden: false })).text.trimEnd();
  }

  /** All that a person could scroll through: also the screen's empty rows, and what a full-screen program covers. */
  scrollback(session: TmuxSession, request: HistoryRequest) {
    return this.#read(session, { ...request, hidden: true });
  }

  /** What a pane showed before a program took over its whole screen. */
  shellScreen(session: TmuxSession, pane: Pane): Promise<string> {
    return this.within(session, [["capture-pane", "-p", "-q", "-a", "-J", "-t", pane.id]]);
  }

  async arrangement(session: TmuxSession) {
    const fence = newId();
    const output = await this.within(session, [listArrangement(exactId(session), fence)]);
    return parseArrangement(output, fence, session.serverPid);
  }

  holdLauncher(session: TmuxSession, held: boolean): Promise<string> {
    return this.within(session, [["set-option", "-t", exactId(session), PAUSED_OPTION, held ? "1" : ""]]);
  }

  /** Of the pane at that cell, or else of the active one. */
  async currentFolder(session: TmuxSession, at?: { x: number; y: number }): Promise<string> {
    const shown = at && session.panes.length > 1 ? await this.shownPanes(session) : [];
    const pane = shown.find(
      ({ left, top, width, height }) =>
        at && at.x >= left && at.x < left + width && at.y >= top && at.y < top + height,
    );
    const output = await this.within(session, [
      ["display-message", "-p", "-t", pane?.id ?? exactId(session), "#{pane_current_path}"],
    ]);
    return output.replace(/\n$/, "");
  }

  /** Runs commands on a session, and fails if that very session is no longer there. */
  async within(session: TmuxSession, commands: TmuxCommand[]): Promise<string> {
    const output = await this.run(session.socket, [onlyIfAlive(session, commands)]);
    if (output === `${NOT_THAT_SESSION}\n`) throw new Error(`${session.name} no longer exists.`);
    return output;
  }

  /** The same for commands that print nothing, and cannot wait. False if they may not have run. */
  withinUrgently(session: TmuxSession, commands: TmuxCommand[]): Promise<boolean> {
    const argv = this.#machine.tmuxClients.argv(session.socket, [onlyIfAlive(session, commands)]);
    return this.#machine.runUrgently(argv, TMUX_TIMEOUT_MS).catch(() => false);
  }

  async run(socket: Socket, commands: TmuxCommand[], input?: string): Promise<string> {
    return outputOf(
      "tmux",
      await this.#machine.run(this.#machine.tmuxClients.argv(socket, commands), {
        timeoutMs: TMUX_TIMEOUT_MS,
        input,
      }),
    );
  }

  async shownPanes(session: TmuxSession) {
    return parseShownPanes(await this.within(session, [listShownPanes(session)]));
  }

  #read(session: TmuxSession, request: Parameters<typeof readHistory>[2]) {
    const run = (commands: TmuxCommand[]) =>
      this.#slowCommandsOf(session).add(() => this.within(session, commands));
    return readHistory(run, session, request);
  }

  /** A server answers nobody during one of these. It gets them one at a time, and turns to its terminals between two. */
  #slowCommandsOf({ socket }: TmuxSession): PQueue {
    const queue = this.#slowCommands.get(socket) ?? new PQueue({ concurrency: 1 });
    this.#slowCommands.set(socket, queue);
    return queue;
  }
}
