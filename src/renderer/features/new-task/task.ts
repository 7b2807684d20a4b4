import { parse } from "shell-quote";
import { attempt, type Reply, unwrap } from "../../../protocol/reply.ts";
import type { TaskChoices } from "../../../protocol/workspace.ts";
import { confirmingRoom } from "../../actions/room.ts";
import type { TaskDraft } from "../../supervisor/unsent-tasks.ts";
import type { Scope } from "../../window/scope.ts";

const WORDS_IN_BRANCH = 5;

/** It ends before anything that could be a secret. Its id keeps two tasks that begin alike out of each other's worktree. */
export function branchFor({ id, prompt }: TaskDraft): string {
  const start =
    /^(?:(?:[\p{L}'’]{1,15}|\d{1,4})[,.?!]?(?:\s+|$))*/u.exec(prompt.trim().slice(0, 200))?.[0] ?? "";
  const words = start
    .toLowerCase()
    .replace(/['’]/g, "")
    .match(/[\p{L}\d]+/gu) ?? ["task"];
  return [...words.slice(0, WORDS_IN_BRANCH), id.slice(0, 4)].join("-");
}

/** Quotes work as in a shell, and nothing is expanded. */
function wordsOf(flags: string): string[] {
  return parse(flags, (name) => `$${name}`).map((word) => {
    if (typeof word === "string") return word;
    if ("pattern" in word) return word.pattern;
    throw new Error(`The flags hold a ${"op" in word ? word.op : "#"}, which needs quotes around it.`);
  });
}

export function startTask(
  scope: Scope,
  draft: TaskDraft,
  choices: TaskChoices,
): Promise<Reply<{ nodeId: string; projectId: string; reason: string | null; warnings: string[] }>> {
  const { id, projectId, prompt } = draft;
  const { agent, folder, flags, worktree, base } = choices;
  void scope.call("project.keepChoices", { projectId, choices });
  return attempt(async () => {
    const input = {
      ...{ id, agent, place: { projectId, folder }, flags: wordsOf(flags[agent] ?? "") },
      prompt: prompt.trim() ? prompt : undefined,
      worktree: worktree
        ? { branch: draft.branch.trim() || branchFor(draft), base: base.trim() || undefined }
        : undefined,
    };
    const made = unwrap(
      await confirmingRoom(scope, "Start anyway", (force) => scope.call("node.create", { ...input, force })),
    );
    return made;
  });
}
