import type { Client } from "../../protocol/client.ts";
import { useNavigation } from "../workspace/navigation.ts";

export function reportVisibility(client: Client): void {
  const report = () =>
    void client.call("window.report", {
      visible: document.visibilityState === "visible",
      activeProjectId: useNavigation.getState().activeProjectId,
    });
  report();
  document.addEventListener("visibilitychange", report);
  const unsubscribe = useNavigation.subscribe(
    (now, before) => now.activeProjectId !== before.activeProjectId && report(),
  );
  void client.closed.then(() => {
    document.removeEventListener("visibilitychange", report);
    unsubscribe();
  });
}
