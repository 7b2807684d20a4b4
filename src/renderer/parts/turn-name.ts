import type { Turn } from "../../protocol/agents.ts";
import { TURN_NAMES } from "./marks.tsx";

/** A viewer cannot answer, so it is not the one who is needed. */
export const nameOfTurn = (turn: Turn | null, isViewer: boolean): string =>
  isViewer && turn === "needs-you" ? "needs its owner" : TURN_NAMES[turn ?? "unknown"];
