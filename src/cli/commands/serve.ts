import type { Command } from "commander";
import { wholeNumber } from "../arguments.ts";
import { respond } from "../output.ts";
import { stopOnSignal } from "../signals.ts";

export function serve(program: Command): void {
  program
    .command("serve")
    .description("serve the app to a browser on this machine")
    .option("--port <n>", "the port to listen on (default: any free one)", wholeNumber(0, 65_535))
    .action(async ({ port = 0 }: { port?: number }, command) => {
      const { Gateway } = await import("../../core/supervisor/gateway.ts");
      const { serveBrowser } = await import("../../core/supervisor/transports/web-server.ts");
      const gateway = new Gateway(process.env);
      const server = await serveBrowser(port, (channel) => void gateway.connect(channel));
      const stop = () => {
        server.close();
        gateway.stop();
      };
      await gateway.warmUp().catch((error) => {
        stop();
        throw error;
      });
      stopOnSignal(stop);
      await respond(command, { ready: true, address: server.link }, () => [
        `Moorage is ready at ${server.link}`,
      ]);
    });
}
