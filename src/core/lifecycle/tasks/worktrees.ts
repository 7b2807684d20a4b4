import { posix } from "node:path";
import PQueue from "p-queue";
import { reasonOf } from "../../../protocol/reply.ts";
import { checkoutOf } from "../../git/checkouts.ts";
import { Git } from "../../git/git.ts";
import { notePlaced } from "../../git/inventory.ts";
import { assertBranchName, listWorktrees, planWorktree, type WorktreePlan } from "../../git/worktree-plan.ts";
import { addWorktree, copyIncluded, undoWorktree } from "../../git/worktrees.ts";
import { folderHolds, resolveFolder } from "../../machine/folders.ts";
import { listeningPorts } from "../../machine/ports.ts";
import { freeBlock } from "../../policy/ports.ts";
import type { MachineHandle } from "../../sessions/handle.ts";
import { resumptionsOf, type StoredNode } from "../../store/layout.ts";
import type { Store } from "../../store/store.ts";
import type { StoredWorktree } from "../../store/worktrees.ts";
import { panesOf } from "../../tmux/arrangement.ts";
import { setUp, setUpCommandFor } from "./set-up.ts";

type Parts = Pick<Store, "layout" | "marks" | "settings">;

type Wanted = { branch: string; base?: string | undefined };

/** Where a node is to start, and the first of its ports. */
export type Seat = { folder: string; port: number };

type Made = { node: StoredNode };

/** An install takes as much memory as an agent, and the budget does not count it. */
const SET_UPS_AT_ONCE = 2;

/** Whatever makes, takes or removes the worktree of one branch happens one after another. */
export const inWorktreeQueue = <Result>(
  { queue }: MachineHandle,
  { repository, branch }: Pick<StoredWorktree, "repository" | "branch">,
  work: () => Promise<Result>,
) => queue.run(`worktree ${branch} ${repository}`, work);

/** Git's own files for worktrees are not safe from two of its commands at once. */
export const inRepositoryQueue = <Result>(
  { queue }: MachineHandle,
  repository: string,
  work: () => Promise<Result>,
) => queue.run(`repository ${repository}`, work);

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
      const { worktree, plan } = await inRepositoryQueue(handle, repository, () =>
        this.#findOrAdd(handle, git, repository, wanted),
      );
      try {
        if (!worktree.isReady) await this.#furnish(handle, git, folder, worktree, plan !== null);
        const below = posix.join(worktree.folder, posix.relative(top, folder));
        const start = await resolveFolder(machine, below).catch(() => worktree.folder);
        const made = await this.#withPort(handle, worktree, (port) => create({ folder: start, port }));
        worktrees.save({ ...worktree, isReady: true, projectId: made.node.projectId });
        return made;
      } catch (error) {
        if (!plan || nodesUsing(this.#parts, worktree).length > 0) throw error;
        return inRepositoryQueue(handle, repository, () => this.#undo(git, worktree, plan, error));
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
  async #findOrAdd({ machine }: MachineHandle, git: Git, repository: string, wanted: Wanted) {
    const { worktrees } = this.#parts.layout;
    const listed = await listWorktrees(git);
    const holders = listed.filter(({ branch }) => branch === wanted.branch);
    const holder = holders.find(({ exists }) => exists);
    const ours = worktrees.on(machine.id);
    // Its HEAD is detached in the middle of a rebase.
    const isOurs = ({ folder, branch }: StoredWorktree) =>
      holder
        ? folder === holder.folder
        : branch === wanted.branch &&
          listed.some((each) => each.folder === folder && each.exists && !each.branch);
    const found = ours.find(isOurs);
    if (found) return { worktree: { ...found, branch: wanted.branch }, plan: null };
    if (holder)
      throw new Error(
        `The branch ${wanted.branch} is in use: it is checked out in ${holder.folder}. Choose another branch, or start in that folder without a worktree.`,
      );

    const plan = await planWorktree(
      git,
      repository,
      wanted,
      listed.map(({ folder }) => folder),
    );
    const { folder, branch, base } = plan;
    const listening = await listeningPorts(machine);
    const port = freeBlock(folder, this.#givenPorts(machine.id), listening);
    const worktree = {
      machine: machine.id,
      folder,
      repository,
      projectId: null,
      branch,
      base,
      port,
      isReady: false,
    };
    worktrees.save(worktree);
    await addWorktree(git, plan, holders.length > 0).catch((error) => this.#undo(git, worktree, plan, error));
    return { worktree, plan };
  }

  /** In one that was left half made, somebody may have put files since, so none counts as ours. */
  async #furnish(
    { machine }: MachineHandle,
    git: Git,
    folder: string,
    worktree: StoredWorktree,
    isNew: boolean,
  ) {
    const { settings, layout } = this.#parts;
    const source = layout.worktrees.holding(machine.id, git.folder)
      ? new Git(machine, worktree.repository)
      : git;
    await copyIncluded(source, worktree.folder);
    const command = await setUpCommandFor(machine, settings.read().values, [
      folder,
      git.folder,
      worktree.repository,
    ]);
    if (command) await this.#setUps.add(() => setUp(machine, command, worktree));
    if (isNew) await notePlaced(new Git(machine, worktree.folder));
    layout.worktrees.save({ ...worktree, isReady: true });
  }

  async #undo(git: Git, worktree: StoredWorktree, plan: WorktreePlan, cause: unknown): Promise<never> {
    await undoWorktree(git, plan).catch((error) => {
      throw new Error(
        `${reasonOf(cause)}\nThe new worktree ${plan.folder} could not be taken away again. ${reasonOf(error)}`,
      );
    });
    this.#parts.layout.worktrees.forget(worktree);
    throw cause;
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

/** An agent resumes only in the folder that it had, so one that sleeps still uses it. */
export function nodesUsing(
  { layout }: Pick<Store, "layout">,
  { machine, folder }: StoredWorktree,
): StoredNode[] {
  return layout
    .nodesOn(machine)
    .filter((node) =>
      [node, ...resumptionsOf(node), ...panesOf(node.arrangement ?? [])].some((each) =>
        folderHolds(folder, each.folder),
      ),
    );
}
