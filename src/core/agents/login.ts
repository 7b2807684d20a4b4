import type { Machine } from "../machine/machine.ts";
import type { Place } from "../store/resumption.ts";
import { newId } from "../support/ids.ts";
import { runScript } from "../support/programs.ts";
import type { Agent } from "./agent.ts";
import { PLACE_VARIABLES, placeOf } from "./variables.ts";

export type Login = { place: Place; installed: Set<string> };

/** Asks the user's interactive login shell, whose `PATH` an app that was started from a launcher lacks. */
export async function askLoginShell(machine: Machine, agents: Agent[]): Promise<Login> {
  const fence = newId();
  const probe = `echo; echo ${fence}; env; echo ${fence}; for name in $MOORAGE_NAMES; do command -v "$name" >/dev/null && echo "$name"; done; echo ${fence}`;
  const script = `
    export MOORAGE_PROBE="$1" MOORAGE_NAMES="$2"
    case $SHELL in *csh) set -- -i;; *) set -- -l -i;; esac
    cd && "\${SHELL:-/bin/sh}" "$@" -c "exec /bin/sh -c 'eval \\"\\$MOORAGE_PROBE\\"'"`;
  const output = await runScript(machine, script, [
    probe,
    agents.map(({ commands }) => commands[0]).join(" "),
  ]);

  const [, environment = "", found] = output.split(`\n${fence}\n`.slice(0, -1));
  const variables = environment.split("\n").map((line) => line.split(/=(.*)/s, 2));
  const place = placeOf(
    Object.fromEntries(variables.filter(([name = ""]) => PLACE_VARIABLES.includes(name))),
    "/",
  );
  if (!place || found === undefined) throw new Error("The login shell did not tell its PATH.");
  const commands = found.split("\n");
  return {
    place,
    installed: new Set(
      agents.filter((agent) => commands.includes(agent.commands[0] ?? "")).map(({ name }) => name),
    ),
  };
}
