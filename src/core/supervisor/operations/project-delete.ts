import { plural } from "../../../protocol/format.ts";
import { mergeReceipts } from "../../../protocol/receipts.ts";
import { attempt } from "../../../protocol/reply.ts";
import { killSession } from "../../lifecycle/end-session.ts";
import type { Handler } from "../handler.ts";

export const projectDelete: Handler<"project.delete"> = async (
  core,
  { projectId, confirmed, spare },
  { cause },
) => {
  const { name } = core.layout.project(projectId);
  const nodes = core.layout.nodes(projectId);
  const lives = new Set(confirmed.map(({ life }) => life));
  if (nodes.some(({ session }) => !lives.has(session.life))) {
    throw new Error(`Nothing was ended: a terminal has started in ${name} since you were asked.`);
  }

  const endings = await Promise.all(
    nodes.map(({ session }) =>
      attempt(() => killSession(core, session, { ...cause, reason: "Its project was deleted." }, spare)),
    ),
  );
  const left = core.layout.nodes(projectId).length;
  if (left > 0) {
    const reasons = new Set(endings.flatMap((ending) => (ending.ok ? ending.warnings : [ending.reason])));
    throw new Error(
      [`${name} was kept, with ${plural(left, "node")} of ${nodes.length}.`, ...reasons].join(" "),
    );
  }
  core.layout.removeProject(projectId);
  return mergeReceipts(endings.filter((ending) => ending.ok));
};
