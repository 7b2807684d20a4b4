import { Command } from "commander";
import { description, version } from "../../package.json";
import { answer } from "./commands/answer.ts";
import { attach } from "./commands/attach.ts";
import { budget } from "./commands/budget.ts";
import { completion } from "./commands/completion.ts";
import { daemon } from "./commands/daemon.ts";
import { diff } from "./commands/diff.ts";
import { doctor } from "./commands/doctor.ts";
import { focus } from "./commands/focus.ts";
import { forward } from "./commands/forward.ts";
import { free } from "./commands/free.ts";
import { importAgents } from "./commands/import.ts";
import { kill } from "./commands/kill.ts";
import { log } from "./commands/log.ts";
import { ls } from "./commands/ls.ts";
import { mcp } from "./commands/mcp.ts";
import { newSession } from "./commands/new.ts";
import { open } from "./commands/open.ts";
import { pause } from "./commands/pause.ts";
import { profiles } from "./commands/profiles.ts";
import { prompts } from "./commands/prompts.ts";
import { read } from "./commands/read.ts";
import { reap } from "./commands/reap.ts";
import { relay } from "./commands/relay.ts";
import { search } from "./commands/search.ts";
import { send } from "./commands/send.ts";
import { serve } from "./commands/serve.ts";
import { share } from "./commands/share.ts";
import { sleep } from "./commands/sleep.ts";
import { status } from "./commands/status.ts";
import { wait } from "./commands/wait.ts";
import { wake } from "./commands/wake.ts";
import { worktrees } from "./commands/worktrees.ts";
import { addExamples } from "./examples.ts";
import { findTmux } from "./login-path.ts";

export function createProgram(): Command {
  const program = new Command("moorage")
    .description(description)
    .version(version)
    .option("--json", "print one JSON object")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Run "moorage --help" for usage.')
    .hook("preAction", async (_program, command) => void (command.name() === "relay" || (await findTmux())))
    .exitOverride();
  for (const register of [
    open,
    ls,
    newSession,
    kill,
    status,
    attach,
    send,
    wait,
    read,
    answer,
    prompts,
    search,
    diff,
    worktrees,
    forward,
    focus,
    sleep,
    wake,
    importAgents,
    budget,
    reap,
    free,
    pause,
    log,
    mcp,
    daemon,
    serve,
    relay,
    share,
    profiles,
    doctor,
    completion,
  ])
    register(program);
  addExamples(program);
  return program;
}
