import { createStore } from "zustand";
import type { TaskChoices } from "../../protocol/workspace.ts";
import { follow } from "../ui/stores.ts";
import type { Topics } from "./topics.ts";

/** `edits` are where it differs from its project's last task. Its id will be its node's. */
export type TaskDraft = {
  id: string;
  projectId: string;
  prompt: string;
  branch: string;
  edits: Partial<TaskChoices>;
  failure: string | null;
  /** This window is waiting for its start. */
  isUnderWay?: boolean;
};

/** One key each, so that two windows do not overwrite each other's. */
const prefixOf = (relay?: string) => (relay ? `unsent-relay-task ${relay} ` : "unsent-task ");
const UNHEARD =
  "It has no node yet. It may still be being set up, and starting it again makes no second one.";

const stored = (prefix: string): TaskDraft[] =>
  Object.keys(localStorage).flatMap((key) =>
    key.startsWith(prefix) ? JSON.parse(localStorage.getItem(key) ?? "[]") : [],
  );

/** Tasks whose prompts the supervisor has not stored: those under way, put aside or failed. They outlive the window. */
export function createUnsentTasks({ statuses }: Topics, relay: string | undefined, signal: AbortSignal) {
  const prefix = prefixOf(relay);
  const tasks = createStore<TaskDraft[]>(() => stored(prefix));
  const without = (id: string) => tasks.getState().filter((task) => task.id !== id);

  function keep(task: TaskDraft): void {
    tasks.setState([...without(task.id), task], true);
    // A flag may hold a secret.
    const {
      isUnderWay,
      edits: { flags, ...edits },
      ...rest
    } = task;
    localStorage.setItem(
      prefix + task.id,
      JSON.stringify({ ...rest, edits, failure: isUnderWay ? UNHEARD : task.failure }),
    );
  }

  function drop(id: string): void {
    tasks.setState(without(id), true);
    localStorage.removeItem(prefix + id);
  }

  // Its prompt is stored with its node, whose window may not have stayed for the answer.
  follow(statuses, signal, ({ byNode }) => {
    for (const { id, failure } of tasks.getState()) if (failure === UNHEARD && byNode.get(id)?.task) drop(id);
  });
  return { ...tasks, keep, drop };
}
