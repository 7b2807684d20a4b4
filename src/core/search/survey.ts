import { statSync } from "node:fs";
import { posix } from "node:path";
import { reasonOf } from "../../protocol/reply.ts";
import type { AgentStore, Difference, KnownStore } from "../store/search/catalogue.ts";
import type { SearchIndex } from "../store/search/search-index.ts";
import { below, isAbsence, list, roleOf, sightFile } from "./listing.ts";
import { Watches } from "./watches.ts";

/** A transcript, or a directory with all below it. */
type Spot = { store: KnownStore; path: string };

/** It pauses at each null, without having found anything. */
type Walk = Generator<Difference | null>;

const SLICE_MS = 20;
/** A Mac tells of a file that is held open only once it is closed. */
const RECENT_TRANSCRIPTS = 100;

const keyOf = ({ store, path }: Spot) => `${store.id}/${path}`;
const isWithin = (path: string, top: string) => !top || path === top || path.startsWith(`${top}/`);

/** Null if it is missing. */
function inodeOf(folder: string): number | null {
  try {
    return statSync(folder, { throwIfNoEntry: false })?.ino ?? null;
  } catch (error) {
    return isAbsence(error) ? null : -1;
  }
}

/** Keeps the catalogue in line with the stores. Watches tell it where to look, so it does nothing while nothing changes. */
export class Survey {
  readonly #index: SearchIndex;
  readonly #stirred: (() => void) | null;
  readonly #watches = new Watches();
  /** Each with its directories, and those that they held when they were last listed. */
  readonly #stores = new Map<
    number,
    { store: KnownStore; inode: number; directories: Map<string, string[]> }
  >();
  /** What has changed, what is to be looked at now, and what no watch tells of. */
  readonly #changed = new Map<string, Spot>();
  readonly #due = new Map<string, Spot>();
  readonly #unwatched = new Map<string, Spot>();
  readonly #problems = new Map<string, string>();
  #walk: Walk | null = null;
  #audit: Walk | null = null;

  /** Without `stirred`, which hears of every change, nothing is watched. */
  constructor(index: SearchIndex, stirred: (() => void) | null) {
    this.#index = index;
    this.#stirred = stirred;
  }

  /** Why folders could not be read. */
  problems(): string[] {
    return [...this.#problems.values()];
  }

  /** A store that was named once is kept for as long as its folder is there. */
  setStores(named: AgentStore[]): void {
    const { catalogue, writing } = this.#index;
    const nameOf = ({ agent, folder }: AgentStore | KnownStore) => `${agent} ${folder}`;
    const known = new Set(catalogue.stores().map(nameOf));
    const added = named.filter((store) => !known.has(nameOf(store)) && inodeOf(store.folder) !== null);
    if (added.length > 0) writing(() => added.map((store) => catalogue.addStore(store)));

    const left = new Map(this.#stores);
    for (const store of catalogue.stores()) {
      const inode = inodeOf(store.folder);
      if (inode === null) {
        writing(() => catalogue.removeStore(store));
        continue;
      }
      left.delete(store.id);
      const earlier = this.#stores.get(store.id);
      if (earlier?.inode === inode) continue;
      this.#stores.set(store.id, { store, inode, directories: earlier?.directories ?? new Map() });
      this.#lookAt({ store, path: "" });
    }
    for (const { store, directories } of left.values()) {
      for (const path of directories.keys()) this.#forget({ store, path });
      this.#stores.delete(store.id);
      this.#lookAtCopiesOf(store);
    }
  }

  lookAtChanges(): void {
    for (const spot of this.#changed.values()) this.#lookAt(spot);
    this.#changed.clear();
  }

  /** For an answer, which must not miss what no watch has told of. */
  lookAtUnwatched(): void {
    for (const spot of this.#unwatched.values())
      if (!spot.path || !this.#unwatched.has(keyOf({ ...spot, path: parentOf(spot.path) })))
        this.#lookAt(spot);
    for (const { store: id, directory, name } of this.#index.catalogue.newest("read", RECENT_TRANSCRIPTS)) {
      const [store, path] = [this.#stores.get(id)?.store, below(directory, name)];
      if (store && roleOf(store, path) === "transcript") this.#lookAt({ store, path });
    }
  }

  lookAtAll(): void {
    for (const { store } of this.#stores.values()) this.#lookAt({ store, path: "" });
  }

  /** The same, but nothing waits for it. A watch misses what another machine writes, and events that come in a flood. */
  beginAudit(): void {
    this.#audit ??= this.#walkAll(
      new Map([...this.#stores.values()].map(({ store }) => [`${store.id}/`, { store, path: "" }])),
    );
  }

  isDone(): boolean {
    return !this.#walk && this.#due.size === 0;
  }

  /** One slice of what is due. False if nothing was. */
  advance(): boolean {
    if (this.isDone()) return false;
    this.#walk = this.#slice(this.#walk ?? this.#walkAll(this.#due));
    return true;
  }

  advanceAudit(): boolean {
    if (!this.#audit) return false;
    this.#audit = this.#slice(this.#audit);
    return true;
  }

  close(): void {
    this.#watches.close();
  }

  #lookAt(spot: Spot): void {
    this.#due.set(keyOf(spot), spot);
  }

  #lookAtCopiesOf({ folder }: KnownStore, path = ""): void {
    for (const { store } of this.#stores.values())
      if (store.original === folder) this.#lookAt({ store, path });
  }

  /** Gives the walk back, unless it has come to its end. */
  #slice(walk: Walk): Walk | null {
    const { catalogue, reading, writing } = this.#index;
    const differences: Difference[] = [];
    const deadline = performance.now() + SLICE_MS;
    const isOver = reading(() => {
      for (let step = walk.next(); !step.done; step = walk.next()) {
        if (step.value) differences.push(step.value);
        if (performance.now() > deadline) return false;
      }
      return true;
    });
    if (differences.length > 0) writing(() => differences.map((difference) => catalogue.note(difference)));
    for (const { store, directory, name, sighting } of differences)
      if (!sighting) this.#lookAtCopiesOf(store, below(directory, name));
    return isOver ? null : walk;
  }

  *#walkAll(spots: Map<string, Spot>): Walk {
    for (const [key, spot] of spots) {
      spots.delete(key);
      if (!this.#stores.has(spot.store.id)) continue;
      if (roleOf(spot.store, spot.path) === "transcript") yield this.#compareFile(spot);
      else yield* this.#walkTree(spot);
    }
  }

  #compareFile({ store, path }: Spot): Difference | null {
    const address = { store, directory: parentOf(path), name: posix.basename(path) };
    const sighting = sightOf(() => sightFile(store, path));
    return sighting?.stamp === this.#index.catalogue.stampOf(address) ? null : { ...address, sighting };
  }

  *#walkTree({ store, path: top }: Spot): Walk {
    const { catalogue } = this.#index;
    const known = this.#stores.get(store.id)?.directories ?? new Map<string, string[]>();
    const treeOf = (path: string): string[] => [path, ...(known.get(path) ?? []).flatMap(treeOf)];
    const unseen = new Set(
      [...catalogue.directoriesFrom(store, top), ...treeOf(top)].filter((path) => isWithin(path, top)),
    );
    for (const waiting = [top]; waiting.length > 0; ) {
      const spot = { store, path: waiting.pop() ?? "" };
      const listing = this.#enter(spot);
      if (listing === "gone") continue;
      known.set(spot.path, listing === "unreadable" ? (known.get(spot.path) ?? []) : listing.directories);
      unseen.delete(spot.path);
      if (listing === "unreadable") {
        for (const path of unseen) if (isWithin(path, spot.path)) unseen.delete(path);
        continue;
      }
      for (const path of listing.directories) waiting.push(path);
      const stamps = catalogue.stampsIn(store, spot.path);
      for (const name of listing.transcripts) {
        const sighting = sightOf(() => listing.sight(name));
        if (!sighting) continue;
        yield sighting.stamp === stamps.get(name) ? null : { store, directory: spot.path, name, sighting };
        stamps.delete(name);
      }
      for (const name of stamps.keys()) yield { store, directory: spot.path, name, sighting: null };
      yield null;
    }
    for (const directory of unseen) {
      known.delete(directory);
      this.#forget({ store, path: directory });
      for (const name of catalogue.stampsIn(store, directory).keys())
        yield { store, directory, name, sighting: null };
    }
  }

  /** It is watched before it is listed, so that no change falls between the two. */
  #enter(spot: Spot) {
    const [key, path] = [keyOf(spot), below(spot.store.folder, spot.path)];
    const isWatched =
      roleOf(spot.store, spot.path) === "database" ||
      (this.#stirred && this.#watches.add(key, path, (name) => this.#hear(spot, name)));
    if (isWatched) this.#unwatched.delete(key);
    else this.#unwatched.set(key, spot);
    this.#problems.delete(key);
    try {
      return list(spot.store, spot.path);
    } catch (error) {
      if (isAbsence(error)) {
        this.#forget(spot);
        return "gone";
      }
      this.#unwatched.set(key, spot);
      this.#problems.set(key, `${path} could not be read: ${reasonOf(error)}`);
      return "unreadable";
    }
  }

  #hear({ store, path: directory }: Spot, name: string | null): void {
    // A directory tells of its own end under its own name.
    const isItself = name === null || name === posix.basename(below(store.folder, directory));
    const spot = { store, path: isItself ? directory : below(directory, name.replace(/\.db-wal$/, ".db")) };
    if (!roleOf(store, spot.path)) return;
    this.#changed.set(keyOf(spot), spot);
    this.#stirred?.();
  }

  #forget(spot: Spot): void {
    const key = keyOf(spot);
    this.#watches.remove(key);
    this.#unwatched.delete(key);
    this.#problems.delete(key);
  }
}

const parentOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** One that cannot be seen is handed on as changed, so that reading it fails and says why. */
function sightOf(sight: () => Difference["sighting"]): Difference["sighting"] {
  try {
    return sight();
  } catch (error) {
    return isAbsence(error) ? null : { stamp: reasonOf(error), modifiedAt: 0 };
  }
}
