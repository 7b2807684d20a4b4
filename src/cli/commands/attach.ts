import type { Command } from "commander";
import { findSession, onOneSession, type Target } from "../arguments.ts";
import { respond } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";

async function throughRelay(name: string, nodeId: string | null): Promise<string> {
  if (!nodeId) throw new Error(`${name} has no node, so a relay cannot show it. Adopt it, or use --host.`);
  const { attachRelayed } = await import("../attach-relayed.ts");
  return withSupervisor("write", (_call, client) => attachRelayed(client, name, nodeId));
}

export function attach(program: Command): void {
  onOneSession(program.command("attach"))
    .description("use a session in this terminal; Ctrl+] detaches")
    .action(async (name: string, options: Target, command) => {
      const { session, nodeId } = await withSupervisor("read", (call) => findSession(call, name, options));
      if (!process.stdin.isTTY || !process.stdout.isTTY)
        throw new Error(
          'Attaching needs a terminal. Over ssh, use "ssh -t"; from a script, use "moorage send".',
        );
      if (process.env.MOORAGE_RUN === session.run)
        throw new Error(`This terminal is ${session.name} itself.`);
      const outcome = await (options.relay === undefined
        ? (await import("../attach-here.ts")).attachHere(session, options.host)
        : throughRelay(session.name, nodeId));
      respond(command, { name: session.name }, [outcome]);
    });
}
