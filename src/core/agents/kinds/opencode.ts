import { pathToFileURL } from "node:url";
import { z } from "zod";
import { ConversationId, Turn } from "../../../protocol/agents.ts";
import { runScript } from "../../machine/script.ts";
import type { Agent } from "../agent.ts";

const Listed = z.array(
  z.object({ id: ConversationId, title: z.string().nullish(), directory: z.string(), updated: z.number() }),
);

export const opencode: Agent = {
  name: "opencode",
  label: "OpenCode",
  commands: ["opencode", "opencode.exe", ".opencode"],
  paths: /\/opencode-(ai|linux|darwin)[\w-]*\/bin\//,
  integration: {
    flags: { "-m": 1, "--model": 1, "--agent": 1, "--auto": 0, "--mini": 0 },
    speaksThroughTmux: true,
    read: ({ mail }) => ({
      turn: Turn.safeParse(mail?.turn).data ?? "unknown",
      conversation: mail?.conversation || null,
      marker: mail?.count,
    }),
    whyUnknown:
      "OpenCode tells its conversation only to a plugin, and only from the first prompt. Start it from New agent to have that plugin.",
    launch: (args, conversation, kit) => ({
      args: [...(conversation ? ["-s", conversation] : []), ...args],
      variables: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify({ plugin: [pathToFileURL(`${kit}/opencode.js`).href] }),
        // A resumed conversation sends the plugin nothing until its next turn.
        MOORAGE_CONVERSATION: conversation ?? "",
      },
    }),
    async conversations(machine, { folder, variables }) {
      const script = 'cd -- "$1" && shift && env "$@" opencode session list --format json';
      const output = await runScript(
        machine,
        script,
        [folder, ...Object.entries(variables).map((pair) => pair.join("="))],
        60_000,
      );
      return Listed.parse(JSON.parse(output.trim() || "[]")).map(({ id, title, directory, updated }) => ({
        id,
        title: title ?? null,
        folder: directory,
        updatedAt: updated,
      }));
    },
    /** Not through its own command, which takes hundreds of megabytes just when memory is short. */
    async hasTranscript(machine, { variables, home }, id) {
      const data = `${variables.XDG_DATA_HOME || `${home}/.local/share`}/opencode`;
      const script = 'if grep -rqsF -e "$2" "$1"/opencode*.db* "$1"/storage/session; then echo found; fi';
      return (await runScript(machine, script, [data, id])) !== "";
    },
  },
};
