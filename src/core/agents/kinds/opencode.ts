import { pathToFileURL } from "node:url";
import { z } from "zod";
import { ConversationId, Turn } from "../../../protocol/agents.ts";
import type { Place } from "../../store/resumption.ts";
import { quote, runScript } from "../../support/programs.ts";
import type { Agent } from "../agent.ts";
import { flagsTaking } from "../flags.ts";

const dataFolder = ({ variables, home }: Place) =>
  `${variables.XDG_DATA_HOME || `${home}/.local/share`}/opencode`;

const withPlugin = (kit: string) => JSON.stringify({ plugin: [pathToFileURL(`${kit}/opencode.js`).href] });

const Listed = z.array(
  z.object({ id: ConversationId, title: z.string().nullable(), folder: z.string(), updatedAt: z.number() }),
);

export const opencode: Agent = {
  name: "opencode",
  label: "OpenCode",
  commands: ["opencode", "opencode.exe", ".opencode"],
  paths: /\/opencode-(ai|linux|darwin)[\w-]*\/bin\//,
  integration: {
    flags: flagsTaking({
      nothing: "--auto --mini",
      oneValue: "-m --model --agent",
    }),
    speaksThroughTmux: true,
    read: ({ report }) => ({
      turn: Turn.safeParse(report?.turn).data ?? "unknown",
      conversation: report?.conversation || null,
      marker: report?.count,
    }),
    whyUnknown:
      "OpenCode tells its conversation only to a plugin, and only from the first prompt. Start it from New agent, with no OPENCODE_CONFIG_CONTENT of your own, to have that plugin.",
    launch: (args, conversation, kit) => ({
      args: [...(conversation ? ["-s", conversation] : []), ...args],
      // A resumed conversation sends the plugin nothing until its next turn.
      variables: { MOORAGE_CONVERSATION: conversation ?? "" },
      // The user's own value may hold permissions, which matter more than the plugin.
      setup: `[ -n "$OPENCODE_CONFIG_CONTENT" ] || export OPENCODE_CONFIG_CONTENT=${quote(withPlugin(kit))}`,
    }),
    /** Not by `session list`, which loads the user's config, edits it, and installs packages beside it. */
    async conversations(machine, place) {
      const folder = `CAST(x'${Buffer.from(place.folder).toString("hex")}' AS TEXT)`;
      const query = `SELECT id, title, directory AS folder, time_updated AS updatedAt FROM session
        WHERE parent_id IS NULL AND time_archived IS NULL AND instr(directory, ${folder}) = 1`;
      const script = `
        for database in "$1"/opencode*.db; do [ -e "$database" ] || exit 0; done
        query=$2; shift 2
        env "$@" opencode db --format json "$query"`;
      const assignments = Object.entries(place.variables).map((pair) => pair.join("="));
      const output = await runScript(machine, script, [dataFolder(place), query, ...assignments], 60_000);
      return Listed.parse(JSON.parse(output.trim() || "[]"));
    },
    /** Not through its own command, which takes hundreds of megabytes just when memory is short. */
    async hasTranscript(machine, place, id) {
      const script = 'if grep -rqsF -e "$2" "$1"/opencode*.db* "$1"/storage/session; then echo found; fi';
      return (await runScript(machine, script, [dataFolder(place), id])) !== "";
    },
  },
};
