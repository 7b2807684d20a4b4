import { parse } from "shell-quote";
import { attempt, type Reply, unwrap } from "../../../protocol/reply.ts";
import type { TaskChoices } from "../../../protocol/workspace.ts";
import { confirmingRoom } from "../../actions/room.ts";
import type { TaskDraft } from "../../supervisor/supervisor.ts";
import type { Scope } from "../../window/scope.ts";

const WORDS_IN_BRANCH = 5;

/** Its id keeps two tasks that begin alike out of each other's worktree. */
export function branchFor({ id, prompt }: TaskDraft): string {
  const words = prompt
    .slice(0, 200)
    .toLowerCase()
    .match(/[\p{L}\p{N}]{1,15}/gu) ?? ["task"];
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
    void scope.call("project.keepChoices", { projectId, choices });
    return made;
  });
}
