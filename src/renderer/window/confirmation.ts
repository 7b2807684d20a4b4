import { createStore } from "zustand";
import type { InputOf } from "../../protocol/operations.ts";
import type { Outsider } from "../../protocol/outside.ts";
import type { Reply } from "../../protocol/reply.ts";
import type { Process, Session } from "../../protocol/sessions.ts";
import type { Closing } from "../../protocol/status.ts";
import type { CanvasNode } from "../../protocol/workspace.ts";

export type Subject =
  | { kind: "session"; name: string; hasNode: boolean }
  | { kind: "sessions"; count: number }
  | { kind: "project"; name: string; nodes: CanvasNode[] };

export type Wording = { title: string; summary: string; action: string; cautions?: string[] };

/** What the user is asked to confirm. A `risk` is something that they may do in spite of a caution. */
export type Proposal =
  | { about: "sessions"; subject: Subject; machines: string[]; preview: Reply<{ sessions: Session[] }> }
  | ({ about: "processes"; machine: string; processes: Process[] } & Wording)
  | ({ about: "import"; machine: string; agents: Outsider[] } & Wording)
  | ({ about: "risk" } & Wording)
  | ({ about: "loss"; lists: { heading: string; names: string[] }[] } & Wording)
  | { about: "bulk-sleep"; plan: Closing[] };

/** Null when the user declined. With `sleep`, they chose that in place of ending. */
export type Answer = (Choice & { sleep?: "asked" | "forced" }) | null;

export type Choice = Pick<InputOf<"session.end">, "spare" | "despiteDoubt">;

/** Holds the one proposal that waits for an answer. A new one declines it. */
export function createConfirmation() {
  const pending = createStore<{ id: number; proposal: Proposal; answer(given: Answer): void } | null>(
    () => null,
  );
  const decline = () => pending.getState()?.answer(null);
  let nextId = 1;

  function ask(proposal: Proposal): Promise<Answer> {
    decline();
    return new Promise((resolve) => {
      const answer = (given: Answer) => {
        pending.setState(null, true);
        resolve(given);
      };
      pending.setState({ id: nextId++, proposal, answer }, true);
    });
  }
  return { ...pending, ask, decline };
}
