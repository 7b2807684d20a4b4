import { type LucideIcon, Plug, Server, ServerOff, Unplug, WifiLow } from "lucide-react";
import type { LinkState } from "../../protocol/machines.ts";

type Wording = { icon: LucideIcon; text: string; tone?: "warning" | "failure" };

export const LINKS: Record<LinkState, Wording> = {
  up: { icon: Server, text: "connected" },
  blip: { icon: WifiLow, text: "slow to answer", tone: "warning" },
  connecting: { icon: Plug, text: "connecting" },
  reconnecting: { icon: Unplug, text: "reconnecting", tone: "warning" },
  failed: { icon: ServerOff, text: "not connected", tone: "failure" },
  off: { icon: ServerOff, text: "disconnected" },
};

export const connectLabel = (link: LinkState): string => (link === "reconnecting" ? "Retry now" : "Connect");
