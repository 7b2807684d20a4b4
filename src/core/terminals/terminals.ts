import { classifyInput } from "../../protocol/input.ts";
import type { StreamEnd } from "../../protocol/messages.ts";
import type { RunId, SessionRef } from "../../protocol/names.ts";
import { reasonOf } from "../../protocol/reply.ts";
import { Scheme } from "../../protocol/terminals.ts";
import type { Pty, TerminalSize } from "../machine/machine.ts";
import type { Viewers } from "../sessions/attention.ts";
import type { Fleet, MachineHandle } from "../sessions/handle.ts";
import type { Kept } from "../store/layout.ts";
import type { Ledger } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import { Announcer } from "../support/announcer.ts";
import { isRunning } from "../tmux/session.ts";
import { emojiJoiningOf, parseVersion } from "../tmux/version.ts";
import { Audience, sameSize } from "./audience.ts";
import { type View, Viewer, type ViewerSink } from "./viewer.ts";

/** A pan detaches many, and a listing for each would hold up the attaches that come with it. */
const RELIST_MS = 150;

/** Every attach client that this supervisor holds. */
export class Terminals implements Viewers {
  readonly typed = new Announcer<{ run: RunId; data: string }>();
  readonly acted = new Announcer<SessionRef>();
  readonly resized = new Announcer<RunId>();
  readonly shownChanged = new Announcer<RunId>();

  readonly #machines: Fleet;
  readonly #ledger: Ledger;
  readonly #scheme: Kept<Scheme | null>;
  readonly #audiences = new Map<RunId, Audience>();
  /** Viewers whose client a listing may count: from before its start until a listing that began after its exit. */
  readonly #listable = new Set<Viewer>();
  /** By machine. */
  readonly #relistings = new Map<string, { timer: NodeJS.Timeout; exited: Viewer[] }>();
  #disposed = false;

  constructor(machines: Fleet, { ledger, layout }: Pick<Store, "ledger" | "layout">) {
    this.#machines = machines;
    this.#ledger = ledger;
    this.#scheme = layout.kept("scheme", Scheme.nullable(), null);
    machines.onEach((handle) => handle.observer.listed.listen(() => this.#followListing(handle)));
  }

  /** That of the window which was used last. Programs that ask for the terminal's colours are told its. */
  get scheme(): Scheme | null {
    return this.#scheme.get();
  }

  /** A session that no window shows gets it when one does. */
  setScheme(scheme: Scheme): void {
    if (scheme === this.scheme) return;
    this.#scheme.set(scheme);
    for (const run of this.#audiences.keys()) this.#giveScheme(run);
  }

  /** The viewer takes input at once. If `attached` fails, it is closed. */
  open(ref: SessionRef, view: View, sink: ViewerSink): { viewer: Viewer; attached: Promise<void> } {
    const viewer = new Viewer(ref, view, this.#machines.get(ref.machine).tmux, sink);
    const audience =
      this.#audiences.get(ref.run) ??
      new Audience(viewer, (wasTaken) => {
        this.resized.announce(ref.run);
        // `moorage attach` takes the scheme away too, since tmux would paint its terminal with it.
        if (wasTaken) this.#giveScheme(ref.run);
      });
    const earlier = [...audience.viewers].flatMap(({ leaving }) => leaving ?? []);
    if (earlier.length > 0)
      void viewer.input.follow(Promise.all(earlier).then((each) => each.every(Boolean)));
    audience.viewers.add(viewer);
    audience.lead(viewer.leads || audience.leader.leaving ? viewer : audience.leader);
    this.#audiences.set(ref.run, audience);
    const attached = this.#attach(viewer, audience, sink).catch((error) => {
      this.#close(viewer, null);
      this.#listable.delete(viewer);
      throw error;
    });
    return { viewer, attached };
  }

  /** Whether a window that can be seen has it on screen. */
  isShown(run: RunId): boolean {
    return [...(this.#audiences.get(run)?.viewers ?? [])].some((viewer) => viewer.visible);
  }

  /** How many of a session's tmux clients are ours. */
  clientCount(run: RunId): number {
    return [...(this.#audiences.get(run)?.viewers ?? [])].filter((viewer) => viewer.session).length;
  }

  /** How many of the clients in the latest listing can be ours, with those that are coming or going. */
  mostClientsListed(run: RunId): number {
    return [...this.#listable].filter(({ ref }) => ref.run === run).length;
  }

  isComingOrGoing(run: RunId): boolean {
    return [...this.#listable].some(({ ref, isAttached }) => ref.run === run && !isAttached);
  }

  setVisible(viewer: Viewer, visible: boolean): void {
    if (viewer.visible === visible) return;
    viewer.visible = visible;
    const audience = this.#audiences.get(viewer.ref.run);
    if (!visible) audience?.standBack(viewer, { onlyForVisible: true });
    else if (viewer.leads) audience?.lead(viewer);
    this.shownChanged.announce(viewer.ref.run);
  }

  /** Settles when the input has arrived, or the viewer was told of a gap. */
  write(viewer: Viewer, data: string): Promise<void> {
    const audience = this.#audiences.get(viewer.ref.run);
    if (!audience || viewer.closed) return viewer.write(data);
    this.acted.announce(viewer.ref);
    const { typed, mouse, focused } = classifyInput(data);
    if (typed || focused) audience.lead(viewer);
    if (typed) this.typed.announce({ run: viewer.ref.run, data });
    if (mouse) for (const each of audience.viewers) each.expectCopyMode();
    return viewer.write(data);
  }

  resize(viewer: Viewer, size: TerminalSize): void {
    viewer.resize(size);
    const audience = this.#audiences.get(viewer.ref.run);
    if (audience?.leader === viewer) void audience.fit();
  }

  /** Its view has closed. Its attach client stays until tmux has read all that was typed. */
  leave(viewer: Viewer): void {
    this.setVisible(viewer, false);
    const leaving = viewer.leave();
    if (leaving) void leaving.then(() => this.#close(viewer, null));
    else this.#close(viewer, null);
  }

  /** Settles when nothing that was typed so far is still on its way. */
  async delivery(): Promise<void> {
    const viewers = [...this.#audiences.values()].flatMap(({ viewers }) => [...viewers]);
    await Promise.all(viewers.map(({ input }) => input.delivery()));
  }

  detachAll(run: RunId): void {
    for (const viewer of [...(this.#audiences.get(run)?.viewers ?? [])]) this.#close(viewer, "gone");
  }

  dispose(): void {
    this.#disposed = true;
    for (const { timer } of this.#relistings.values()) clearTimeout(timer);
    for (const { viewers } of this.#audiences.values()) for (const viewer of viewers) viewer.close(null);
    this.#audiences.clear();
  }

  #giveScheme(run: RunId): void {
    const { ref, session } = this.#audiences.get(run)?.leader ?? {};
    if (ref && session && this.scheme)
      this.#machines
        .get(ref.machine)
        .tmux.setScheme(session, this.scheme)
        .catch(() => {});
  }

  #close(viewer: Viewer, why: StreamEnd | null): void {
    this.setVisible(viewer, false);
    viewer.close(why);
    const audience = this.#audiences.get(viewer.ref.run);
    if (!audience?.viewers.delete(viewer)) return;
    if (audience.viewers.size === 0) this.#audiences.delete(viewer.ref.run);
    else audience.standBack(viewer, { onlyForVisible: false });
  }

  async #attach(viewer: Viewer, audience: Audience, sink: ViewerSink): Promise<void> {
    const { tmux, observer } = this.#machines.get(viewer.ref.machine);
    // The last listing will do, since tmux attaches only if that very session is still there.
    const known = observer.sessionOf(viewer.ref);
    const session = isRunning(known) ? known : await observer.find(viewer.ref);
    if (!session || !isRunning(session)) throw new Error("Its session is not running.");
    if (viewer.closed) return;

    // Sized before it is first drawn, or tmux would show its border and filler for a moment.
    const resize = audience.leader === viewer;
    if (resize && !sameSize(audience.size ?? session.size, viewer.size)) this.resized.announce(session.run);
    if (resize) audience.size = viewer.size;
    this.#listable.add(viewer);
    this.acted.announce(viewer.ref);
    sink.emoji?.(emojiJoiningOf(parseVersion(session.serverVersion)));
    const pty = await tmux.attach(
      session,
      { ...viewer.size, resize, scheme: this.scheme },
      viewer.listener((cleanly) => void this.#clientExited(viewer, cleanly)),
    );
    await this.#record(pty);
    viewer.connect(session, pty);
    await audience.fit();
  }

  /** A helper that the next supervisor could not find must not run. */
  async #record(pty: Pty): Promise<void> {
    const { machine } = this.#machines.local;
    try {
      for (const helper of await machine.identify([pty.pid])) this.#ledger.addHelper(machine.id, helper);
    } catch (error) {
      pty.kill();
      throw new Error(
        `The terminal was not opened, since it could not be written to the ledger: ${reasonOf(error)}`,
      );
    }
  }

  async #clientExited(viewer: Viewer, cleanly: boolean): Promise<void> {
    if (viewer.closed) return this.#relistSoon(viewer);
    const listing = (await this.#machines.get(viewer.ref.machine).observer.list())[viewer.ref.socket];
    this.#listable.delete(viewer);
    const isGone = listing.ok && !isRunning(listing.sessions.find(({ run }) => run === viewer.ref.run));
    this.#close(viewer, isGone ? "gone" : listing.ok && cleanly ? "elsewhere" : "failed");
  }

  /** Until then, the client that we detached keeps its session watched. */
  #relistSoon(viewer: Viewer): void {
    if (this.#disposed) return;
    const { machine } = viewer.ref;
    const waiting = this.#relistings.get(machine);
    if (waiting) return void waiting.exited.push(viewer);
    const exited = [viewer];
    const relist = async () => {
      this.#relistings.delete(machine);
      await this.#machines.get(machine).observer.list();
      for (const each of exited) this.#listable.delete(each);
    };
    this.#relistings.set(machine, { timer: setTimeout(relist, RELIST_MS), exited });
  }

  #followListing({ machine, observer }: MachineHandle): void {
    for (const [run, audience] of this.#audiences) {
      const { ref, session: attached } = audience.leader;
      const listing = ref.machine === machine.id ? observer.listings?.[ref.socket] : null;
      if (!listing?.ok || !attached) continue;
      const session = observer.sessionOf(ref);
      if (!session || !isRunning(session)) this.detachAll(run);
      // `moorage attach` sizes the window too, and the next key typed here takes it back.
      // The listing's own size is not kept, since it may date from before our last resize.
      else if (!audience.isResizing && !sameSize(audience.size, session.size)) audience.size = null;
    }
  }
}
