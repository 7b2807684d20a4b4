import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Command } from "commander";
import { describeService, tellSystem } from "../../core/supervisor/service.ts";
import { LOCAL } from "../../protocol/places.ts";
import { machineRisk, offerRemedy } from "../offers.ts";
import { respond, wantsJson } from "../output.ts";
import { restart } from "../restart.ts";
import { runUntilSignalled } from "../signals.ts";
import { withSupervisor } from "../supervisor.ts";

async function install(command: Command): Promise<void> {
  const { path, text, start, stop } = describeService(process.env, process.platform);
  if (existsSync(path)) await tellSystem(stop);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  const warnings = await tellSystem(start);
  const started = warnings.length === 0;
  if (started) {
    const risk = await withSupervisor("read", (call) => machineRisk(call, LOCAL, true));
    warnings.push(...(await offerRemedy(risk, {}, wantsJson(command))));
  }
  const state = started
    ? ", and started it. It starts again whenever you log in."
    : ". It is not running yet.";
  respond(command, { path, started, warnings }, [`Wrote ${path}${state}`], warnings);
}

async function uninstall(command: Command): Promise<void> {
  const { path, stop } = describeService(process.env, process.platform);
  const removed = existsSync(path);
  const warnings = removed ? await tellSystem(stop) : [];
  rmSync(path, { force: true });
  const outcome = removed ? `Removed ${path}. Your sessions go on running.` : `There is no ${path}.`;
  respond(command, { path, removed, warnings }, [outcome], warnings);
}

export function daemon(program: Command): void {
  const parent = program
    .command("daemon")
    .description("run the supervisor without a window, or stand by for the one that runs")
    .action(async (_options, command) => {
      const { Gateway } = await import("../../core/supervisor/gateway.ts");
      const gateway = new Gateway(process.env);
      await runUntilSignalled(gateway);
      const standby = !gateway.isSupervisor;
      respond(command, { ready: true, standby, pid: process.pid }, [
        `Moorage is ready, and ${standby ? "stands by for the supervisor that runs" : "supervises"} (pid ${process.pid}).`,
      ]);
    });
  parent
    .command("install")
    .description("start the daemon at every login, through systemd or launchd")
    .action((_options, command) => install(command));
  parent
    .command("restart")
    .description("restart the running supervisor, as after an upgrade; sessions go on running")
    .action(async (_options, command) => {
      const outcome = await restart();
      respond(command, { outcome }, [outcome]);
    });
  parent
    .command("uninstall")
    .description("stop and remove that service; sessions go on running")
    .action((_options, command) => uninstall(command));
}
