import type { Client } from "../../protocol/client.ts";

export function reportVisibility(client: Client): void {
  const report = () => void client.call("window.report", { visible: document.visibilityState === "visible" });
  report();
  document.addEventListener("visibilitychange", report);
  void client.closed.then(() => document.removeEventListener("visibilitychange", report));
}
