import type { Process, Session } from "../../../protocol/sessions.ts";
import type { CanvasNode } from "../../../protocol/workspace.ts";

export type RowActions = {
  travel(node: CanvasNode): void;
  adopt(session: Session): Promise<void>;
  sleep(session: Session): Promise<void>;
  /** Never forced. */
  sleepAll(sessions: Session[]): Promise<void>;
  refresh(machine: string): void;
  end(sessions: Session[]): Promise<void>;
  endMember(process: Process, session: Session): Promise<void>;
  endStrays(machine: string, strays: Process[]): Promise<void>;
};
