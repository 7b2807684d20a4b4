import type { TerminalSize } from "../machine/machine.ts";
import type { Viewer } from "./viewer.ts";

export const sameSize = (a: TerminalSize | null, b: TerminalSize) => a?.cols === b.cols && a.rows === b.rows;

/** The viewers of one session. Its window has the size of the leader, which is the one that was used last. */
export class Audience {
  readonly viewers = new Set<Viewer>();
  /** The size that we last gave the window, or null if it may have another. */
  size: TerminalSize | null = null;
  isResizing = false;
  #leader: Viewer;
  /** `wasTaken`: a client that is none of ours had given it a size. */
  readonly #onResize: (wasTaken: boolean) => void;

  constructor(first: Viewer, onResize: (wasTaken: boolean) => void) {
    this.#leader = first;
    this.#onResize = onResize;
  }

  get leader(): Viewer {
    return this.#leader;
  }

  lead(viewer: Viewer): void {
    this.#leader = viewer;
    void this.fit();
  }

  /** If it leads, another does from now on, and by preference one that can be seen. */
  standBack(viewer: Viewer, { onlyForVisible }: { onlyForVisible: boolean }): void {
    const others = [...this.viewers].filter((each) => each !== viewer);
    const next = others.find(({ visible }) => visible) ?? (onlyForVisible ? null : others[0]);
    if (this.#leader === viewer && next) this.lead(next);
  }

  /** One resize at a time, always to the newest size: a drag asks for dozens. */
  async fit(): Promise<void> {
    const leader = this.#leader;
    for (const viewer of this.viewers) viewer.follow(viewer === leader ? null : leader.room);
    if (!leader.session || sameSize(this.size, leader.room) || this.isResizing) return;
    this.isResizing = true;
    this.#onResize(this.size === null);
    this.size = leader.room;
    await leader.resizeWindow().catch(() => {});
    this.isResizing = false;
    await this.fit();
  }
}
