import { type Command, InvalidArgumentError } from "commander";
import { respond } from "../output.ts";
import { stopOnSignal } from "../signals.ts";

function parsePort(text: string): number {
  if (!/^\d+$/.test(text.trim()) || Number(text) > 65_535)
    throw new InvalidArgumentError("A port is a number from 0 to 65535.");
  return Number(text);
}

export function serve(program: Command): void {
  program
    .command("serve")
    .description("serve the app to a browser on this machine")
    .option("--port <n>", "the port to listen on (default: any free one)", parsePort)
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
