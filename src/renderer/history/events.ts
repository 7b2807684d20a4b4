import { type LucideIcon, Moon, Pause, Play, Sun, TriangleAlert, Unplug, X } from "lucide-react";
import type { LogEvent } from "../../protocol/reclaiming.ts";

export const ACTIONS: Record<LogEvent["action"], { icon: LucideIcon; word: string }> = {
  sleep: { icon: Moon, word: "Slept" },
  wake: { icon: Sun, word: "Woke" },
  end: { icon: X, word: "Ended" },
  pause: { icon: Pause, word: "Paused" },
  continue: { icon: Play, word: "Continued" },
  lost: { icon: Unplug, word: "Lost" },
  "out-of-memory": { icon: TriangleAlert, word: "Out of memory" },
};

/** Two events can be alike in every field, so each is told apart by its place in the log. */
export type NumberedEvent = LogEvent & { number: number };
