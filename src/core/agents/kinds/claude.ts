import { z } from "zod";
import { ConversationId, type Turn } from "../../../protocol/agents.ts";
import type { Place } from "../../store/resumption.ts";
import { quote } from "../../support/programs.ts";
import type { Agent, AgentProcess } from "../agent.ts";
import { flagsTaking } from "../flags.ts";
import { ANY_TEXT, PROSE, scanStore, UUID } from "../stores.ts";

const configFolder = ({ variables, home }: Place) => variables.CLAUDE_CONFIG_DIR || `${home}/.claude`;

/** `shell` is idle with a job in the background, which shows in the process table. */
const TURNS = new Map<string | undefined, Turn>([
  ["busy", "working"],
  ["waiting", "needs-you"],
  ["idle", "idle"],
  ["shell", "idle"],
]);
const PENDING = new Map<string | undefined, string>([
  ["wake-up", "a scheduled wake-up"],
  ["subagent", "a subagent in the background"],
]);

const Status = z.object({
  sessionId: ConversationId,
  status: z.string().optional(),
  startedAt: z.number().optional(),
  promptedAt: z.number().optional(),
});

function parseStatus(text: string | null, process: AgentProcess) {
  try {
    const status = Status.parse(JSON.parse(text ?? ""));
    // SIGKILL leaves the file behind, for whichever Claude gets that pid next.
    return (status.startedAt ?? Number.POSITIVE_INFINITY) < process.row.startedAt - 60_000 ? null : status;
  } catch {
    return null;
  }
}

/** Beside the user's own, and once. */
function addPlugin(kit: string): string {
  const [list, plugin] = ["CLAUDE_CODE_PLUGIN_DIRS", quote(`${kit}/claude`)];
  return `case :$${list}: in *:${plugin}:*) ;; *) export ${list}="\${${list}:+$${list}:}"${plugin};; esac`;
}

export const claude: Agent = {
  name: "claude",
  label: "Claude Code",
  commands: ["claude", "claude.exe"],
  paths: /\/@anthropic-ai\/claude-code\/|\/claude\/versions\/[\d.]+$/,
  integration: {
    flags: flagsTaking({
      nothing: `--strict-mcp-config --dangerously-skip-permissions --restricted --safe-mode --bare --verbose
        --ide --chrome --no-chrome`,
      oneValue: `--model --fallback-model --effort --agent --permission-mode --plugin-dir --settings
        --setting-sources --add-dir --mcp-config --allowedTools --allowed-tools`,
      manyValues: "--tools --disallowedTools --disallowed-tools",
    }),
    speaksThroughTmux: false,
    // Outermost first: a wrapper writes none, and a nested Claude writes its own.
    statusFiles: (process) =>
      process.family
        .filter(({ groupId }) => groupId === process.row.groupId)
        .map(({ pid }) => `${configFolder(process)}/sessions/${pid}.json`),
    read({ process, statusFile, report }) {
      const status = parseStatus(statusFile, process);
      // The file is empty for a moment while it is rewritten, which changes no conversation.
      if (!status) return { turn: "unknown" };
      return {
        turn: TURNS.get(status.status) ?? "unknown",
        conversation: status.sessionId,
        pending: PENDING.get(report?.pending),
        marker: String(status.promptedAt),
        promptedAt: status.promptedAt,
      };
    },
    whyUnknown: "Claude Code has not written its status file, so its conversation is not known.",
    launch: (args, conversation, kit) => ({
      args: [...(conversation ? ["--resume", conversation] : []), ...args],
      setup: addPlugin(kit),
    }),
    paneSetup: addPlugin,
    async conversations(machine, place) {
      const encoded = place.folder.replace(/[^A-Za-z0-9]/g, "-").slice(0, 200);
      const files = await scanStore(
        machine,
        `${configFolder(place)}/projects`,
        `./${encoded}*/*-*-*-*-*.jsonl`,
        {
          folder: ['"cwd":"', ANY_TEXT],
          name: ['"(customTitle|aiTitle)":"', PROSE],
          prompt: ['"role":"user","content":(\\[\\{"type":"text","text":)?"', PROSE],
        },
      );
      return files.flatMap(({ path, modifiedAt, fields: { folder, name, prompt } }) => {
        const id = new RegExp(`^[^/]+/(${UUID.source})\\.jsonl$`).exec(path)?.[1];
        return id && folder ? { id, folder, title: name ?? prompt ?? null, updatedAt: modifiedAt } : [];
      });
    },
    hasTranscript: async (machine, place, id) =>
      (await scanStore(machine, `${configFolder(place)}/projects`, `*/${id}.jsonl`)).length > 0,
    async holders(machine, place, id) {
      const files = await scanStore(machine, `${configFolder(place)}/sessions`, "./*.json", {
        id: ['"sessionId": *"', ANY_TEXT],
      });
      return files.flatMap(({ path, fields }) => (fields.id === id && Number.parseInt(path, 10)) || []);
    },
  },
};
