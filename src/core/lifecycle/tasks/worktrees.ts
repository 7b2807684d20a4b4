import { posix } from "node:path";
import PQueue from "p-queue";
import { reasonOf } from "../../../protocol/reply.ts";
import { STILL_SETTING_UP } from "../../../protocol/task-text.ts";
import { checkoutOf } from "../../git/checkouts.ts";
import { Git, SLOW_GIT_MS } from "../../git/git.ts";
import { hasNote, NOTE_NOTHING, NOTE_PLACED } from "../../git/inventory.ts";
import { assertBranchName, baseOf, listWorktrees, planWorktree } from "../../git/worktree-plan.ts";
import { addWorktree, copyIncluded, takeBackBranch } from "../../git/worktrees.ts";
import { resolveFolder } from "../../machine/folders.ts";
import { listeningPorts } from "../../machine/ports.ts";
import { freeBlock } from "../../policy/ports.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import type { StoredNode } from "../../store/layout.ts";
import type { Store } from "../../store/store.ts";
import type { StoredWorktree } from "../../store/worktrees.ts";
import { pollUntil } from "../../support/clock.ts";
import { setUp, setUpCommandFor } from "./set-up.ts";
import { removeUnlessLossy } from "./worktree-removal.ts";
import { inRepositoryQueue, inWorktreeQueue } from "./worktree-use.ts";

type Parts = Pick<Store, "layout" | "marks" | "settings"> & { isResident: boolean };

type Wanted = { branch: string; base?: string | undefined };

/** Where a node is to start, and the first of its ports. */
export type Seat = { folder: string; port: number };

type Made = { node: StoredNode };

/** An install takes as much memory as an agent, and the budget does not count it. */
const SET_UPS_AT_ONCE = 2;
/** A lone command holds the profile's lock while it waits. */
const LONE_PATIENCE_MS = 1000;
const CHECKOUT_PATIENCE_MS = 20_000;

/** Gives nodes their worktrees. */
export class Worktrees {
  readonly #parts: Parts;
  readonly #setUps = new PQueue({ concurrency: SET_UPS_AT_ONCE });
  /** Of the nodes that are on their way. */
  readonly #promisedPorts = new Set<number>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Has `create` make a node in the worktree of a branch of the repository that `folder` is in. If that fails, a new worktree goes again. */
  async within<Result extends Made>(
    handle: MachineHandle,
    folder: string,
    wanted: Wanted,
    create: (seat: Seat) => Promise<Result>,
  ): Promise<Result> {
    const { machine } = handle;
    const { worktrees } = this.#parts.layout;
    const { top } = await checkoutOf(machine, folder);
    const git = new Git(machine, top);
    await assertBranchName(git, wanted.branch);
    const common = await git.script('cd -- "$(git rev-parse --git-common-dir)" && pwd -P');
    const repository =
      worktrees.holding(machine.id, top)?.repository ??
      (common.endsWith("/.git\n") ? posix.dirname(common) : top);

    return inWorktreeQueue(handle, { repository, ...wanted }, async () => {
      const { worktree, add } = await inRepositoryQueue(handle, repository, () =>
        this.#findOrPlan(handle, git, repository, wanted),
      );
      try {
        if (add) await inRepositoryQueue(handle, repository, add);
        if (!worktree.isReady) await this.#furnish(handle, git, folder, worktree, add !== null);
        const below = posix.join(worktree.folder, posix.relative(top, folder));
        const start = await resolveFolder(machine, below).catch(() => worktree.folder);
        const made = await this.#withPort(handle, worktree, (port) => create({ folder: start, port }));
        worktrees.save({ ...worktree, isReady: true, projectId: made.node.projectId });
        return made;
      } catch (error) {
        if (worktree.projectId !== null || reasonOf(error) === STILL_SETTING_UP) throw error;
        const why = await this.#takeBack(handle, worktree).catch(reasonOf);
        throw why
          ? new Error(`${reasonOf(error)}\nThe new worktree ${worktree.folder} stays. ${why}`)
          : error;
      }
    });
  }

  /** For a node that is started in one by its folder alone. */
  joining<Result>(handle: MachineHandle, folder: string, create: (seat: Partial<Seat>) => Promise<Result>) {
    const worktree = this.#parts.layout.worktrees.holding(handle.machine.id, folder);
    if (!worktree) return create({});
    return inWorktreeQueue(handle, worktree, async () => {
      await resolveFolder(handle.machine, folder);
      return this.#withPort(handle, worktree, (port) => create({ port }));
    });
  }

  /** It is written down before it is made, so one that a killed supervisor began is known as ours, and as not ready. */
  async #findOrPlan({ machine }: MachineHandle, git: Git, repository: string, wanted: Wanted) {
    const { worktrees } = this.#parts.layout;
    const listed = await listWorktrees(git);
    const holders = listed.filter(({ branch }) => branch === wanted.branch);
    const holder = holders.find(({ exists }) => exists);
    const ours = worktrees.on(machine.id);
    // Its HEAD is detached in the middle of a rebase.
    const isDetached = (folder: string) =>
      listed.some((each) => each.folder === folder && each.exists && !each.branch);
    const found = ours.find(({ folder, branch }) =>
      holder ? folder === holder.folder : branch === wanted.branch && isDetached(folder),
    );
    if (found && (!found.isReady || (await hasNote(new Git(machine, found.folder))))) {
      const base = wanted.base ? await baseOf(git, wanted.base, wanted.branch) : found.base;
      return { worktree: { ...found, branch: wanted.branch, base }, add: null };
    }
    if (holder)
      throw new Error(
        `The branch ${wanted.branch} is in use: it is checked out in ${holder.folder}. Choose another branch, or start in that folder without a worktree.`,
      );

    const plan = await planWorktree(
      git,
      repository,
      wanted,
      [...listed, ...ours.filter(({ isReady }) => !isReady)].map(({ folder }) => folder),
    );
    const { folder, branch, base, start } = plan;
    const listening = await listeningPorts(machine);
    const port = freeBlock(folder, this.#givenPorts(machine.id), listening);
    const worktree = {
      ...{ machine: machine.id, folder, repository, projectId: null },
      ...{ branch, base, start: start?.at ?? null, port, isReady: false },
    };
    worktrees.save(worktree);
    return { worktree, add: () => addWorktree(git, plan, holders.length > 0) };
  }

  /** It goes on from wherever an earlier call has left it. */
  async #furnish(
    { machine }: MachineHandle,
    git: Git,
    folder: string,
    worktree: StoredWorktree,
    isNew: boolean,
  ) {
    const { settings, layout, isResident } = this.#parts;
    const own = new Git(machine, worktree.folder);
    if (isNew || !(await hasNote(own))) {
      // Git locks a worktree until it has written all its files.
      const isWhole = async () =>
        !(await listWorktrees(git)).some((each) => each.folder === own.folder && each.isLocked);
      if (!isNew && !(await pollUntil(isWhole, CHECKOUT_PATIENCE_MS, 1000)))
        throw new Error(
          `Git has not finished checking out ${own.folder}. If it no longer runs, remove that with "git worktree remove -f -f".`,
        );
      const source = layout.worktrees.holding(machine.id, git.folder)
        ? new Git(machine, worktree.repository)
        : git;
      await copyIncluded(source, own.folder).finally(() =>
        own.script(isNew ? NOTE_PLACED : NOTE_NOTHING, [], SLOW_GIT_MS),
      );
    }
    const command = await setUpCommandFor(machine, settings.read().values, [
      folder,
      git.folder,
      worktree.repository,
    ]);
    const patienceMs = isResident ? Number.POSITIVE_INFINITY : LONE_PATIENCE_MS;
    if (command && !(await this.#setUps.add(() => setUp(machine, worktree, { command, isNew, patienceMs }))))
      throw new Error(STILL_SETTING_UP);
    layout.worktrees.save({ ...worktree, isReady: true });
  }

  /** For one that has had no node. Gives the reason if it has to stay. */
  async #takeBack(handle: MachineHandle, worktree: StoredWorktree): Promise<string | null> {
    const { folder, repository, branch, start } = worktree;
    const { reason } = await removeUnlessLossy(this.#parts, handle, worktree, undefined);
    if (!reason)
      await inRepositoryQueue(handle, repository, () =>
        takeBackBranch(new Git(handle.machine, repository), folder, branch, start),
      );
    return reason;
  }

  /** The set-up command may have written its ports into files, so those go to the first node that comes. */
  async #withPort<Result>(
    { machine }: MachineHandle,
    worktree: StoredWorktree,
    use: (port: number) => Promise<Result>,
  ) {
    const listening =
      this.#portsOfNodes(machine.id).includes(worktree.port) && (await listeningPorts(machine));
    const port = listening
      ? freeBlock(worktree.folder, this.#givenPorts(machine.id), listening)
      : worktree.port;
    this.#promisedPorts.add(port);
    return use(port).finally(() => this.#promisedPorts.delete(port));
  }

  #portsOfNodes(machine: string): number[] {
    const { layout, marks } = this.#parts;
    return layout.nodesOn(machine).flatMap(({ id }) => marks.of(id).port ?? []);
  }

  #givenPorts(machine: string): Set<number> {
    const ofWorktrees = this.#parts.layout.worktrees.on(machine).map(({ port }) => port);
    return new Set([...this.#portsOfNodes(machine), ...ofWorktrees, ...this.#promisedPorts]);
  }
}
