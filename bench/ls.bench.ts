import type { Sandbox } from "../test/support/sandbox.ts";
import { addSessions, BASELINE, fillTo, processCount } from "./load.ts";
import { figure, race, target } from "./measure.ts";

export default async function (box: Sandbox) {
  await addSessions(box, 0, 100, 41);
  await box.start("daemon");
  async function ls() {
    const { stdout } = await box.moorage("ls");
    if (!stdout.includes("in 100 sessions")) throw new Error(`ls printed: ${stdout}`);
  }
  const baseline = () => box.run("sh", ["-c", `"$0" -e 0; ${BASELINE}`, process.execPath]);
  for (const total of [0, 2000]) {
    if (total) await fillTo(box, total);
    const ms = await race({ baseline, ls }, 31, 5);
    figure(`node -e 0, ps and list-panes, 100 sessions among ${processCount()} processes`, ms.baseline, "ms");
    target(`moorage ls with a daemon${total ? `, at ${total} processes` : ""}`, ms.ls / ms.baseline, 2);
  }
}
