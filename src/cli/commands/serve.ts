import { isIP } from "node:net";
import type { Command } from "commander";
import { InvalidArgumentError, Option } from "commander";
import { LinkSecret } from "../../core/store/link-secret.ts";
import { keepServedPort, lastServedPort } from "../../core/store/served-port.ts";
import { loadProfile } from "../../core/supervisor/reach.ts";
import { wholeNumber } from "../arguments.ts";
import { respond, warn } from "../output.ts";
import { runUntilSignalled } from "../signals.ts";

type Options = { port?: number; listen?: string; rotate?: boolean };

function ipAddress(text: string): string {
  if (!isIP(text.trim())) throw new InvalidArgumentError("It must be an IP address, such as 0.0.0.0.");
  return text.trim();
}

const EXPOSED =
  'Moorage listens beyond this machine, without encryption. Whoever sees the link or the traffic gets a shell as you. Prefer "ssh -L" to a loopback port.';

export function serve(program: Command): void {
  program
    .command("serve")
    .description("run as a daemon, and serve the app to a browser")
    .option(
      "--port <n>",
      "the port to listen on (default: the last one, or else any free one)",
      wholeNumber(0, 65_535),
    )
    .option("--listen <address>", "the address to listen on, if not loopback", ipAddress)
    .addOption(
      new Option("--rotate", "replace the link's secret, cut off every open page, and exit").conflicts([
        "port",
        "listen",
      ]),
    )
    .action(async ({ port, listen, rotate }: Options, command) => {
      const profile = await loadProfile(process.env);
      const store = new LinkSecret(profile);
      if (rotate) {
        const secret = store.rotate();
        return respond(command, { secret }, [
          `Earlier links no longer work. The link now ends in /?secret=${secret}`,
        ]);
      }

      const { Gateway } = await import("../../core/supervisor/gateway.ts");
      const { serveBrowser, isLoopback, LOOPBACK } = await import(
        "../../core/supervisor/transports/web-server.ts"
      );
      const address = listen ?? LOOPBACK;
      const warnings = isLoopback(address) ? [] : [EXPOSED];
      warn(warnings);
      const gateway = new Gateway(process.env);
      const server = await serveBrowser(
        { port, preferred: lastServedPort(profile), address, store },
        (channel) => void gateway.connect(channel),
      );
      if (port === undefined) keepServedPort(profile, server.port);
      await runUntilSignalled(gateway, server.close);
      respond(command, { ready: true, address: server.link, warnings }, [
        `Moorage is ready at ${server.link}`,
      ]);
    });
}
