import type { Turn } from "../../../protocol/agents.ts";
import { indexBy } from "../../../protocol/collections.ts";
import type { Agent, AgentProcess, Sight } from "../agent.ts";
import { flagValue, type Grammar, withoutFlags } from "../flags.ts";
import { linkByPane } from "../linking.ts";
import { traceUnseen } from "../outside/births.ts";
import { firstMatch, footOf, type Screen } from "../screen.ts";
import { PROSE, UUID } from "../stores.ts";
import { GEMINI_ARCHIVE } from "../transcripts/archives/gemini.ts";
import { GEMINI_FORMAT } from "../transcripts/gemini.ts";
import { GEMINI_SUMMARY } from "../transcripts/summaries/gemini.ts";
import {
  answeredChats,
  candidatesOf,
  chatFiles,
  foldersOf,
  restoreHead,
  storeFolder,
} from "./gemini-chats.ts";

const GRAMMAR: Grammar = {
  nothing:
    "-d --debug --skip-trust -s --sandbox -y --yolo --acp --screen-reader --raw-output --accept-raw-output-risk",
  oneValue: `-m --model -p --prompt -i --prompt-interactive --approval-mode --session-file --session-id -o --output-format
    --policy --admin-policy --allowed-mcp-server-names --allowed-tools -e --extensions --include-directories`,
  maybeAValue: "-r --resume -w --worktree",
  once: "-i --prompt-interactive -r --resume --session-file --session-id",
  headless: "-p --prompt --acp",
  moving: "-w --worktree",
  hasBooleanWords: true,
};

const TURNS: Record<string, Turn> = { "✦": "working", "⏲": "working", "✋": "needs-you", "◇": "idle" };

/** The narrowest first. */
const MODES = {
  plan: /^ plan\b/m,
  default: /^ \S+ to accept edits/m,
  auto_edit: /^ auto-accept edits/m,
  yolo: /^ YOLO/m,
};

/** Its prompt has no frame of its own, and earlier prompts begin alike. Only the live one has the footer below it. */
function readScreen(screen: Screen): Sight | null {
  const foot = footOf(screen, 14);
  if (/^ *│ *● +\d+\. /m.test(foot) && foot.endsWith("╯")) return { shows: "a dialog" };
  const lines = screen.map(({ text }) => text).filter((text) => text.trim());
  const rule = lines.findLastIndex((text) => /^─{20,}$/.test(text));
  const at = lines.findIndex((text, index) => index > rule && /^│? [>*] /.test(text));
  const above = lines.slice(0, Math.max(0, rule));
  if (above.slice(-3).some((text) => /^[\u2800-\u28ff] (Resuming|Initializing)/.test(text.trim())))
    return { shows: "its start" };
  if (rule < 0 || at < 0 || at > rule + 5) return null;
  const end = lines.findIndex((text, index) => index > at && /^[▀╰]/.test(text));
  const banner = above.findLastIndex((text) => /Gemini CLI v|^Tips/.test(text));
  const [hasBanner, hasReply] = [banner >= 0, above.slice(banner + 1).some((text) => text.startsWith("✦"))];
  return {
    shows: /^│? . {2,}(Type your message|Press 'i' for INSERT)/.test(lines[at] ?? "")
      ? "an empty prompt"
      : "a draft",
    draft: lines.slice(at, end < 0 ? at + 1 : end).join("\n"),
    mayBeLoading: !hasBanner && !hasReply,
    ...((hasReply || hasBanner) && { wasPrompted: hasReply }),
    mode: firstMatch(lines.slice(rule, at).join("\n"), MODES),
  };
}

const givenTo = ({ args }: AgentProcess) =>
  UUID.exec(flagValue(args, GRAMMAR, "--session-id --resume -r") ?? "")?.[0];

export const gemini: Agent = {
  name: "gemini",
  label: "Gemini CLI",
  commands: ["gemini"],
  paths: /\/@google\/gemini-cli\//,
  integration: {
    grammar: GRAMMAR,
    folders: ["GEMINI_CLI_HOME"],
    speaksThrough: "tmux",
    read: ({ title }) => ({ turn: TURNS[title.charAt(0)] ?? "unknown" }),
    readScreen,
    asksPermission: /^(Allow execution of|Apply this change\?|Do you want to proceed\?)/m,
    record: {
      format: GEMINI_FORMAT,
      summary: GEMINI_SUMMARY,
      stores: (place) => [storeFolder(place)],
      archive: GEMINI_ARCHIVE,
      files: chatFiles,
      secure: restoreHead,
    },
    modes: Object.keys(MODES),
    async findConversation(machine, search) {
      const { process, taken } = search;
      const known = search.known ?? givenTo(process) ?? null;
      const candidates = (await candidatesOf(machine, process, known, taken)).filter(
        ({ id }) => id === known || !taken.has(id),
      );
      // Even a single chat may be that of another, whose start has deleted this one's.
      const finding =
        known && candidates.every(({ id }) => id === known)
          ? { conversation: known }
          : await linkByPane(candidates, { ...search, known });
      const wasPrompted = candidates.some(({ id, isEmpty }) => id === known && !isEmpty);
      return wasPrompted && finding.conversation === known ? { ...finding, wasPrompted } : finding;
    },
    async trace(machine, tracing) {
      const { process, taken } = tracing;
      return traceUnseen(
        await candidatesOf(machine, process, givenTo(process) ?? null, taken),
        tracing,
        givenTo(process),
      );
    },
    question: { command: "/stats session", answer: /Session ID:[ │]+((?:[\da-f-][ │\n]*){36})/g },
    whyUnknown: "Gemini CLI tells its conversation only when it is asked at an empty prompt.",
    // A resume leaves an empty chat for a moment. Another start that finds it deletes every chat of that id.
    startsAlone: true,
    cleansUp: true,
    forksWhenMoved: true,
    resume: (args, { conversation, paths, mode, movedTo }) => [
      ...(conversation
        ? movedTo
          ? ["--session-file", ...paths.slice(-1)]
          : ["--resume", conversation]
        : []),
      ...(mode
        ? ["--approval-mode", mode, ...withoutFlags(args, GRAMMAR, "--approval-mode -y --yolo")]
        : args),
    ],
    /** A conversation can have several files, of which it resumes the latest. */
    async conversations(machine, place) {
      const [folders, files] = await Promise.all([
        foldersOf(machine, place),
        answeredChats(machine, place, "*", { prompt: ['"type":"user","content":\\[\\{"text":"', PROSE] }),
      ]);
      const chats = files.map(({ path, modifiedAt, fields }) => ({
        id: fields.id ?? "",
        folder: folders.get(path.split("/")[0]) ?? "",
        title: fields.prompt ?? null,
        updatedAt: modifiedAt,
      }));
      return [...indexBy(chats, ({ id }) => id).values()];
    },
    async transcript(machine, place, id) {
      const files = (await answeredChats(machine, place, `*${id.slice(0, 8)}`)).filter(
        ({ fields }) => fields.id === id,
      );
      return files.length > 0 ? { paths: files.map(({ path }) => `${storeFolder(place)}/${path}`) } : null;
    },
  },
};
