import type { RunId } from "../../protocol/names.ts";
import { type Runner, runScript } from "../support/programs.ts";
import { paneScope } from "../tmux/scope.ts";

/** systemd's "A process of this unit has been killed by the OOM killer". */
const KILLED_MESSAGE = "fe6faa94e7774663a0da52717891d8ef";

/** A scope goes with its last process, and its counter with it. Then only the journal knows. */
const SCRIPT = `
cd /sys/fs/cgroup/user.slice/user-$(id -u).slice/user@*.service 2>/dev/null &&
  grep -sH '^oom_kill [1-9]' ${[1, 2, 3, 4].map((depth) => `${"*.slice/".repeat(depth)}${paneScope("*")}/memory.events`).join(" ")}
[ $# = 0 ] || journalctl --user -q --no-pager -o verbose --output-fields=USER_UNIT MESSAGE_ID=${KILLED_MESSAGE} "$@" 2>/dev/null
exit 0`;

const SCOPE = paneScope("([\\w-]+)");

/** How many processes the kernel has killed for memory, by run. `exited` names runs whose panes are dead. */
export async function readMemoryKills(machine: Runner, exited: RunId[]): Promise<Map<string, number>> {
  const output = await runScript(
    machine,
    SCRIPT,
    exited.map((run) => `USER_UNIT=${paneScope(run)}`),
  );
  const kills = new Map<string, number>();
  for (const [, run = ""] of output.matchAll(new RegExp(`USER_UNIT=${SCOPE}`, "g")))
    kills.set(run, (kills.get(run) ?? 0) + 1);
  for (const [, run = "", count] of output.matchAll(
    new RegExp(`${SCOPE}/memory.events:oom_kill (\\d+)`, "g"),
  ))
    kills.set(run, Number(count));
  return kills;
}
