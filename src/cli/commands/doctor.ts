import { type Command, Option } from "commander";
import { ONLY_WATCHING } from "../../protocol/message-text.ts";
import type { Check } from "../../protocol/operations/machines.ts";
import { LOCAL } from "../../protocol/places.ts";
import { attempt } from "../../protocol/reply.ts";
import { otherVersionIn } from "../../protocol/version.ts";
import { findMachine, type Target, wholeNumber, withHost } from "../arguments.ts";
import { logInEarly } from "../early-login.ts";
import { howToMend, type Mending, mendOffered } from "../offers.ts";
import { respond } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";
import { table } from "../table.ts";

type Options = Target & { mend?: boolean; selfTest?: boolean; timeout?: number };

/** A profile that cannot be opened is itself a finding, and the machine is then checked without one. */
async function runChecks(target: Target): Promise<Check[]> {
  const { checkOf } = await import("../../core/doctor/check.ts");
  const reply = await attempt(() =>
    withSupervisor("read", async (call) => {
      const found = await attempt(async () => ({ machine: await findMachine(call, target) }));
      if (found.ok) return call("doctor.check", { machine: found.machine });
      return { checks: [checkOf("ssh", found, String, `See what "ssh ${target.host}" says.`)] };
    }),
  );
  if (reply.ok) return reply.checks;
  if (reply.reason === ONLY_WATCHING) throw new Error(reply.reason);
  if (target.relay !== undefined) return [checkOf("relay", reply, String, "Mend the cause named here.")];
  const remedy = "Mend the cause named here, or set MOORAGE_HOME to another folder.";
  const database = otherVersionIn(reply.reason)
    ? checkOf("supervisor", reply, String, 'Run "moorage daemon restart".')
    : checkOf("database", reply, String, remedy);
  if (target.host !== undefined) return [database];

  const { checkMachine } = await import("../../core/doctor/machine-checks.ts");
  const { LocalMachine } = await import("../../core/machine/local.ts");
  return [...(await checkMachine(new LocalMachine(process.env))), database];
}

async function examine(options: Options): Promise<{ checks: Check[] } & Partial<Mending>> {
  if (options.selfTest && options.relay !== undefined)
    return withSupervisor("write", (call) => call("doctor.selfTest", { machine: LOCAL }));
  if (options.selfTest) return { checks: await (await import("../self-test.ts")).selfTest(options) };
  await logInEarly(options.host);
  return options.mend ? mendOffered(() => runChecks(options), options) : { checks: await runChecks(options) };
}

export function doctor(program: Command): void {
  withHost(program.command("doctor"))
    .description("check that everything Moorage needs works")
    .option("--mend", "offer the remedies that Moorage can apply, one by one, and then check")
    .option("-y, --yes", "with --mend, apply them without asking, but for taking over a profile")
    .addOption(
      new Option(
        "--self-test",
        "try Moorage out in a private profile, and compare its figures with the system's",
      ).conflicts("mend"),
    )
    .option(
      "--timeout <seconds>",
      "with --self-test, how long it may take on a slow machine",
      wholeNumber(1, 3600),
    )
    .action(async (options: Options, command: Command) => {
      if (options.timeout && !options.selfTest) command.error("error: --timeout is for --self-test");
      if (options.timeout && options.relay) command.error("error: --timeout cannot be given to a relay");
      const { checks, mended, failures = [] } = await examine(options);
      const faults = [
        ...failures,
        ...checks.flatMap(({ status, detail }) => (status === "broken" ? detail : [])),
      ];
      const verdict = faults.length > 0 && { ok: false, reason: faults.join(" ") };
      respond(command, { ...verdict, checks, mended }, [
        ...(mended ?? []),
        ...failures.map((reason) => `Not mended: ${reason}`),
        ...table(checks, [
          { heading: "CHECK", cell: ({ name }) => name },
          { heading: "STATUS", cell: ({ status }) => status },
          { heading: "DETAIL", cell: ({ detail }) => detail },
        ]),
        ...checks.flatMap(({ name, remedy, offer }) =>
          remedy ? ["", `${name}: ${remedy}${offer ? ` ${howToMend(options)}` : ""}`] : [],
        ),
      ]);
      if (verdict) process.exitCode = 1;
    });
}
