import type { Command } from "commander";
import { findSession, onOneSession, type Target } from "../arguments.ts";
import { respond } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";

export function attach(program: Command): void {
  onOneSession(program.command("attach"))
    .description("use a session in this terminal; Ctrl+] detaches")
    .action(async (name: string, options: Target, command) => {
      const { session } = await withSupervisor("read", (call) => findSession(call, name, options));
      if (!process.stdin.isTTY || !process.stdout.isTTY)
        throw new Error(
          'Attaching needs a terminal. Over ssh, use "ssh -t"; from a script, use "moorage send".',
        );
      if (process.env.MOORAGE_RUN === session.run)
        throw new Error(`This terminal is ${session.name} itself.`);
      const { attachHere } = await import("../attach-here.ts");
      const outcome = await attachHere(session, options.host);
      respond(command, { name: session.name }, [outcome]);
    });
}
