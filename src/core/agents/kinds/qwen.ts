import { z } from "zod";
import { ConversationId, type Turn } from "../../../protocol/agents.ts";
import type { Machine } from "../../machine/machine.ts";
import type { Place } from "../../store/resumption.ts";
import { runScript } from "../../support/programs.ts";
import type { Agent, Sight } from "../agent.ts";
import { type Grammar, withoutFlags } from "../flags.ts";
import { boxOf, ESC, firstMatch, footOf, type Screen, STYLE, textOf } from "../screen.ts";
import { ANY_TEXT, findFiles, PROSE, parseJson, scanStore, UUID } from "../stores.ts";
import { QWEN_ARCHIVE } from "../transcripts/archives/qwen.ts";
import { QWEN_FORMAT } from "../transcripts/qwen.ts";
import { QWEN_SUMMARY } from "../transcripts/summaries/qwen.ts";

const qwenHome = ({ variables, home }: Place) => variables.QWEN_HOME || `${home}/.qwen`;
const projectsFolder = (place: Place) => `${place.variables.QWEN_RUNTIME_DIR || qwenHome(place)}/projects`;

const chatsFolder = (place: Place) =>
  `${projectsFolder(place)}/${place.folder.replace(/[^A-Za-z0-9]/g, "-")}/chats`;

const transcriptFiles = (machine: Machine, place: Place, id: string) =>
  findFiles(machine, projectsFolder(place), `./*/chats/${id}.jsonl`);

const GRAMMAR: Grammar = {
  nothing: `--telemetry --telemetry-log-prompts -d --debug --bare --safe-mode --insecure --chat-recording -s --sandbox -y
    --yolo --acp --experimental-lsp --openai-logging --screen-reader -c --continue --fork-session`,
  oneValue: `--telemetry-target --telemetry-otlp-endpoint --telemetry-otlp-protocol --telemetry-outfile --proxy -m --model
    -p --prompt -i --prompt-interactive --system-prompt --append-system-prompt --output-style --sandbox-image
    --approval-mode --channel --mcp-config --openai-logging-dir --openai-api-key --openai-base-url --json-fd --json-file
    --input-file --session-id --sandbox-session-id --max-session-turns --max-wall-time --max-tool-calls
    --max-subagent-depth --auth-type`,
  maybeAValue: "-r --resume --worktree",
  manyValues: `--fallback-model --allowed-mcp-server-names --allowed-tools -e --extensions --include-directories --add-dir
    --core-tools --exclude-tools --disabled-slash-commands`,
  once: "-i --prompt-interactive -c --continue -r --resume --session-id --sandbox-session-id --fork-session",
  headless: "-p --prompt --acp",
  unresumable: "--input-file --chat-recording --no-chat-recording",
  moving: "--worktree",
  hasBooleanWords: true,
};

/** The narrowest first. */
const MODES = {
  plan: /plan mode/,
  default: /Ask permissions/,
  "auto-edit": /auto-accept edits/,
  auto: /Auto mode/,
  yolo: /YOLO mode/,
};

/** A hint, or a reply that the model suggests: the cursor is on its first letter, and the rest is grey. */
const HINT = new RegExp(
  String.raw`[>*] (?:${STYLE})*${ESC}\[4m(?:${STYLE})*[^/@](?:${STYLE})*${ESC}\[38;[\d;]+m(?:${STYLE})*[^${ESC}]+(?:${STYLE}|\s)*$`,
);

function readScreen(screen: Screen): Sight | null {
  const box = boxOf(screen);
  const [line] = box?.inside ?? [];
  if (!box || !line || !/^[>*]( |$)/.test(line.text))
    return /^[ │]*› \d+\. |^ *│ › /m.test(footOf(screen, 16)) ? { shows: "a dialog" } : null;
  // Its title can be turned off, and then looks idle.
  if (/Enter to steer/.test(box.below) || /esc to cancel\)/.test(box.above)) return { shows: "a turn" };
  const isEmpty =
    /^. +Type your message or/.test(textOf(box.inside).replace(/\s+/g, " ")) || HINT.test(line.raw);
  return {
    shows: isEmpty ? "an empty prompt" : "a draft",
    draft: textOf(box.inside),
    mode: firstMatch(box.below, MODES),
    ...(screen.some(({ text }) => /^ *◆/.test(text)) && { wasPrompted: true }),
    pending: firstMatch(box.below, {
      "a scheduled task": /\d+ scheduled task/,
      "a subagent in the background": /\d+ (local agent|monitor|workflow|dream)/,
    }),
  };
}

const TURNS: Record<string, Turn> = { "◐": "working", "✳": "needs-you" };

const Status = z.object({
  sessionId: ConversationId,
  kind: z.literal("tui"),
  procStart: z.string().nullish(),
});

export const qwen: Agent = {
  name: "qwen",
  label: "Qwen Code",
  commands: ["qwen"],
  paths: /\/@qwen-code\/qwen-code\//,
  integration: {
    grammar: GRAMMAR,
    folders: ["QWEN_HOME", "QWEN_RUNTIME_DIR"],
    speaksThrough: "tmux",
    // It starts itself again twice, and the innermost writes the file.
    statusFiles: (process) =>
      process.family
        .filter(({ groupId }) => groupId === process.row.groupId)
        .map(({ pid }) => `${qwenHome(process)}/sessions/${pid}.json`),
    read({ process, statusFile, title }) {
      const status = Status.safeParse(parseJson(statusFile)).data;
      // SIGKILL leaves the file behind, for whichever gets that pid next.
      const isOwn = process.family.some(({ start }) => status?.procStart?.endsWith(`:${start}`) ?? true);
      if (!status || !isOwn) return { turn: "unknown" };
      return { turn: TURNS[title.charAt(0)] ?? "idle", conversation: status.sessionId };
    },
    readScreen,
    asksPermission: /^(Allow execution of|Apply this change\?|Do you want to proceed\?)/m,
    record: {
      format: QWEN_FORMAT,
      summary: QWEN_SUMMARY,
      stores: (place) => [projectsFolder(place)],
      archive: QWEN_ARCHIVE,
      // After a move, the copy in its old folder is no longer written to.
      async files(machine, place, id) {
        const all = await transcriptFiles(machine, place, id);
        const own = all.filter((path) => path.startsWith(chatsFolder(place)));
        return own.length > 0 ? own : all;
      },
    },
    modes: Object.keys(MODES),
    whyUnknown: "Qwen Code has not written its status file, so its conversation is not known.",
    resume: (args, { conversation, mode }) => [
      ...(conversation ? ["--resume", conversation] : []),
      ...(mode
        ? ["--approval-mode", mode, ...withoutFlags(args, GRAMMAR, "--approval-mode -y --yolo")]
        : args),
    ],
    async conversations(machine, place) {
      const files = await scanStore(machine, projectsFolder(place), "./*/chats/*.jsonl", {
        folder: ['"cwd":"', ANY_TEXT],
        prompt: ['"parts":\\[\\{"text":"', PROSE],
      });
      return files.flatMap(({ path, modifiedAt, fields: { folder, prompt } }) => {
        const id = new RegExp(`/chats/(${UUID.source})\\.jsonl$`).exec(path)?.[1];
        return id && folder ? { id, folder, title: prompt ?? null, updatedAt: modifiedAt } : [];
      });
    },
    async transcript(machine, place, id) {
      const paths = await transcriptFiles(machine, place, id);
      return paths.length > 0 ? { paths } : null;
    },
    /** It lists only the chats that name its folder, so it is given a copy that does. */
    async carryOver(machine, place, { paths }, folder) {
      const script = `mkdir -p "$2" && to=$2/\${1##*/} && [ ! -e "$to" ] || exit 0
        from=$3 into=$4 awk '{ at = index($0, ENVIRON["from"]) } at { $0 = substr($0, 1, at - 1) ENVIRON["into"] substr($0, at + length(ENVIRON["from"])) } 1' "$1" >"$to.new" && mv "$to.new" "$to"`;
      const fields = [place.folder, folder].map((path) => `"cwd":${JSON.stringify(path)}`);
      const own = paths.find((path) => path.startsWith(chatsFolder(place))) ?? paths[0] ?? "";
      await runScript(machine, script, [own, chatsFolder({ ...place, folder }), ...fields], 60_000);
    },
    async holders(machine, place, id) {
      const files = await scanStore(machine, `${qwenHome(place)}/sessions`, "./*.json", {
        id: ['"sessionId": *"', ANY_TEXT],
      });
      return files.flatMap(({ path, fields }) => (fields.id === id && Number.parseInt(path, 10)) || []);
    },
  },
};
