import type { Turn } from "../../../protocol/agents.ts";
import type { Place } from "../../store/resumption.ts";
import type { Agent, AgentProcess, Evidence } from "../agent.ts";
import { flagsTaking } from "../flags.ts";
import { ANY_TEXT, PROSE, scanStore, UUID } from "../stores.ts";

const codexHome = ({ variables, home }: Place) => variables.CODEX_HOME || `${home}/.codex`;
const sessionsFolder = (place: Place) => `${codexHome(place)}/sessions`;

/** The title has room for only the start of the id. */
const ID_IN_TITLE = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]+/;
const SHOW_ID_IN_TITLE = ["-c", 'tui.terminal_title=["activity","thread-id"]'];

const hasOurTitle = ({ args }: AgentProcess) => args.includes(SHOW_ID_IN_TITLE[1] ?? "");

/** A title that the user chose, by config or by flag, may look the same whether or not it works. */
function titleHidesActivity({ process, statusFile: config }: Evidence): boolean {
  const settings = [config, ...process.args].join("\n");
  const items = [...settings.matchAll(/^[^#\n]*terminal_title\s*=\s*\[([^\]]*)/gm)].at(-1)?.[1];
  return items !== undefined && !/^\s*["']activity["']/.test(items);
}

function turnOf(evidence: Evidence): Turn {
  const { title, process } = evidence;
  // A run without its screen sets no title, so this one was left by an earlier Codex.
  if (process.args.some((word) => /^(exec|e|review)$/.test(word))) return "unknown";
  if (/^\[ . \] Action Required/.test(title)) return "needs-you";
  if (/^[\u2800-\u28ff]/.test(title)) return "working";
  // Any other title may be the shell's, left there because Codex was told to set none.
  const isCodexTitle =
    ID_IN_TITLE.test(title) || title.includes(" | ") || process.folder.split("/").includes(title || "/");
  return isCodexTitle && !titleHidesActivity(evidence) ? "idle" : "unknown";
}

export const codex: Agent = {
  name: "codex",
  label: "Codex",
  commands: ["codex"],
  paths: /\/@openai\/codex[\w-]*\/|\/codex-(x86_64|aarch64)-[\w-]+$/,
  integration: {
    flags: flagsTaking({
      nothing: "--oss --search --no-alt-screen --dangerously-bypass-approvals-and-sandbox --approve-for-me",
      oneValue: `-m --model -p --profile -s --sandbox -a --ask-for-approval --add-dir --enable --disable
        --local-provider`,
    }),
    speaksThroughTmux: true,
    statusFiles: (process) => (hasOurTitle(process) ? [] : [`${codexHome(process)}/config.toml`]),
    read: (evidence) => ({ turn: turnOf(evidence) }),
    /** It holds a lock for each conversation that it has opened, its subagents' too. */
    async findConversation(machine, { process, title }) {
      const inFront = process.family.filter(({ groupId }) => groupId === process.row.groupId);
      const files = (
        await machine.inspect(
          inFront.map(({ pid }) => pid),
          [],
        )
      ).flatMap(({ openFiles }) => openFiles);
      const locked = new Set(
        files.flatMap(
          (file) => (file.includes("/thread-writer-locks/") && UUID.exec(file.slice(-41))?.[0]) || [],
        ),
      );
      const shown = hasOurTitle(process) ? ID_IN_TITLE.exec(title)?.[0] : "";
      const [id = null, another] = [...locked].filter((each) => each.startsWith(shown ?? ""));
      return another ? null : id;
    },
    whyUnknown:
      "This Codex runs through its shared daemon, or has opened several conversations, so the one in this terminal is not known. Start it from New agent, or with --no-daemon.",
    launch(args, conversation) {
      const isInteractive = conversation || !args[0] || args[0].startsWith("-") || /\s/.test(args[0]);
      const ours = isInteractive
        ? [...(args.includes("--no-daemon") ? [] : ["--no-daemon"]), ...SHOW_ID_IN_TITLE]
        : [];
      return { args: [...(conversation ? ["resume", conversation] : []), ...ours, ...args] };
    },
    async conversations(machine, place) {
      const files = await scanStore(machine, sessionsFolder(place), "*/rollout-*.jsonl", {
        folder: ['"cwd":"', ANY_TEXT],
        prompt: ['"role":"user","content":\\[\\{"type":"input_text","text":"', PROSE],
      });
      return files.flatMap(({ path, modifiedAt, fields: { folder, prompt } }) => {
        const id = UUID.exec(path.slice(-42))?.[0];
        return id && folder ? { id, folder, title: prompt ?? null, updatedAt: modifiedAt } : [];
      });
    },
    hasTranscript: async (machine, place, id) =>
      (await scanStore(machine, sessionsFolder(place), `*/rollout-*-${id}.jsonl*`)).length > 0,
  },
};
