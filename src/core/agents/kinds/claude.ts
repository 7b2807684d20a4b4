import { z } from "zod";
import { ConversationId, type Turn } from "../../../protocol/agents.ts";
import type { Machine } from "../../machine/machine.ts";
import type { Place } from "../../store/resumption.ts";
import { quote } from "../../support/programs.ts";
import type { Agent, AgentProcess, Sight } from "../agent.ts";
import { type Grammar, hasFlag, withoutFlags } from "../flags.ts";
import { boxOf, firstMatch, footOf, isOnlyHint, type Screen, textOf } from "../screen.ts";
import { ANY_TEXT, findFiles, matchesIn, PROSE, parseJson, scanStore, UUID } from "../stores.ts";
import { CLAUDE_ARCHIVE } from "../transcripts/archives/claude.ts";
import { claudeFormat } from "../transcripts/claude.ts";
import { CLAUDE_SUMMARY } from "../transcripts/summaries/claude.ts";

const configFolder = ({ variables, home }: Place) => variables.CLAUDE_CONFIG_DIR || `${home}/.claude`;

const transcriptFiles = (machine: Machine, place: Place, id: string) =>
  findFiles(machine, `${configFolder(place)}/projects`, `*/${id}.jsonl`);

const LATEST_SUBAGENTS = 8;

async function subagentFiles(machine: Machine, file: string): Promise<string[]> {
  const folder = file.replace(/\.jsonl$/, "/subagents");
  const files = (await scanStore(machine, folder, "*.jsonl")).sort((a, b) => b.modifiedAt - a.modifiedAt);
  return files
    .slice(0, LATEST_SUBAGENTS)
    .map(({ path }) => `${folder}/${path}`)
    .sort();
}

const SKIP_PERMISSIONS = "--dangerously-skip-permissions";

const GRAMMAR: Grammar = {
  nothing: `${SKIP_PERMISSIONS} --allow-dangerously-skip-permissions --allow-account-switch --ax-screen-reader --bare
    --brief --chrome --no-chrome -c --continue --disable-slash-commands --exclude-dynamic-system-prompt-sections
    --fork-session --ide --no-session-persistence -p --print --restricted --safe-mode --strict-mcp-config --tmux --verbose`,
  oneValue: `--advisor --agent --agents --append-system-prompt --append-system-prompt-file --append-subagent-system-prompt
    --autocompact --debug-file --effort --fallback-model --max-budget-usd --max-thinking-tokens --max-turns --model -n
    --name --permission-mode --permission-prompts --plan-mode-instructions --plugin-dir --plugin-url --prefill
    --remote-control-session-name-prefix --session-id --setting-sources --settings --system-prompt --system-prompt-file
    --system-prompt-snapshot --teammate-mode --thinking`,
  maybeAValue:
    "-d --debug --from-pr --prompt-suggestions --rc --remote-control -r --resume --teleport -w --worktree --cloud",
  manyValues: `--add-dir --allowedTools --allowed-tools --betas --channels --dangerously-load-development-channels
    --disallowedTools --disallowed-tools --file --mcp-config --tools`,
  once: "-c --continue -r --resume --session-id --fork-session --from-pr --teleport --prefill --file --tmux",
  unresumable: "--no-session-persistence --cloud",
  moving: "-w --worktree",
};

/** The narrowest first. */
const MODES = {
  plan: /⏸ plan mode on/,
  dontAsk: /⏵ don't ask on/,
  default: /⏸ manual mode on|^ +\? for shortcuts/m,
  acceptEdits: /⏵ accept edits on/,
  auto: /⏵ auto mode on/,
  bypassPermissions: /⏵ bypass permissions on/,
};

function readScreen(screen: Screen): Sight | null {
  const box = boxOf(screen);
  // Until the dialogs of its start are answered, it has no status file.
  // The mark of a long draft has scrolled out of its box.
  if (!box || !(box.inside[0]?.text.startsWith("❯") || /↑ \d+ more/.test(box.rule)))
    return /enter to (confirm|continue|select)/i.test(footOf(screen, 2)) ? { shows: "a dialog" } : null;
  const isEmpty = isOnlyHint(box.inside, "❯") && !/stashed$/.test(box.above);
  return {
    shows: isEmpty ? "an empty prompt" : "a draft",
    draft: textOf(box.inside),
    mode: firstMatch(box.below, MODES),
  };
}

/** Skipping permissions stays on offer, but is no longer the mode that it starts in. */
function inMode(args: string[], mode: string | null): string[] {
  const skips = hasFlag(args, GRAMMAR, SKIP_PERMISSIONS);
  if (!mode) return args;
  if (skips && mode === "bypassPermissions") return withoutFlags(args, GRAMMAR, "--permission-mode");
  return [
    ...["--permission-mode", mode],
    ...(skips ? ["--allow-dangerously-skip-permissions"] : []),
    ...withoutFlags(args, GRAMMAR, `--permission-mode ${SKIP_PERMISSIONS}`),
  ];
}

const PLUGINS = "CLAUDE_CODE_PLUGIN_DIRS";
const MODE_RECORD = '"permissionMode":"[A-Za-z]+"';
const LEAVES_WORK =
  '"name":"(ScheduleWakeup|CronCreate)","input"|"status":"async_launched"(,"agentId":"[0-9a-z]+)?';
const WORK_DONE = "<task-id>[0-9a-z]+";

/** Claude is told when a subagent has stopped. Nothing records that a wake-up is past. */
function leavesWork(records: string[]): boolean {
  const isDone = (record: string, at: number) => records.includes(`<task-id>${record.split('"').at(-1)}`, at);
  return records.some((record, at) => /^"(name|status)"/.test(record) && !isDone(record, at));
}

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
  statusUpdatedAt: z.number().optional().catch(undefined),
  name: z.string().optional().catch(undefined),
  nameSource: z.string().optional().catch(undefined),
});

function parseStatus(text: string | null, process: AgentProcess) {
  const status = Status.safeParse(parseJson(text)).data;
  // SIGKILL leaves the file behind, for whichever Claude gets that pid next.
  return (status?.startedAt ?? Number.POSITIVE_INFINITY) < process.row.startedAt - 60_000 ? null : status;
}

/** Beside the user's own, and once. */
function addPlugin(kit: string): string {
  const [list, plugin] = [PLUGINS, quote(`${kit}/claude`)];
  return `case :$${list}: in *:${plugin}:*) ;; *) export ${list}="\${${list}:+$${list}:}"${plugin};; esac`;
}

export const claude: Agent = {
  name: "claude",
  label: "Claude Code",
  commands: ["claude", "claude.exe"],
  paths: /\/@anthropic-ai\/claude-code\/|\/claude\/versions\/[\d.]+$/,
  integration: {
    grammar: GRAMMAR,
    folders: ["CLAUDE_CONFIG_DIR"],
    speaksThrough: "a file",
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
        wasPrompted: status.promptedAt !== undefined,
        pending: PENDING.get(report?.pending),
        // Our hook runs only when a turn ends by itself, and a profile or a setting can turn it off. It tells whole seconds.
        isUnreported:
          (status.promptedAt ?? 0) > (report ? Number(report.count.split(".")[1]) * 1000 + 1000 : 0),
        marker: String(status.promptedAt),
        promptedAt: status.promptedAt,
        changedAt: status.statusUpdatedAt,
        task: /^(auto|user)$/.test(status.nameSource ?? "") ? status.name : undefined,
      };
    },
    whyUnknown: "Claude Code has not written its status file, so its conversation is not known.",
    readScreen,
    asksPermission: /^Do you want to (proceed\?|(create|overwrite|make this edit to|allow) )/m,
    hasShellMark: true,
    record: {
      format: claudeFormat("its own"),
      summary: CLAUDE_SUMMARY,
      stores: (place) => [`${configFolder(place)}/projects`],
      archive: CLAUDE_ARCHIVE,
      files: transcriptFiles,
      subagents: { format: claudeFormat("a subagent's"), files: subagentFiles },
    },
    drawsBeforeSpeaking: true,
    modes: Object.keys(MODES),
    cleansUp: true,
    resume: (args, { conversation, mode }) => [
      ...(conversation ? ["--resume", conversation] : []),
      ...inMode(args, mode),
    ],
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
    async transcript(machine, place, id) {
      const files = await transcriptFiles(machine, place, id);
      if (files.length === 0) return null;
      const records = await matchesIn(machine, files, `${MODE_RECORD}|${LEAVES_WORK}|${WORK_DONE}`);
      const modes = records.flatMap((record) => /^"permissionMode":"(\w+)"/.exec(record)?.[1] ?? []);
      return {
        // Its subagents' transcripts are in a folder of the same name.
        paths: files.flatMap((file) => [file, file.replace(/\.jsonl$/, "")]),
        mode: modes.at(-1),
        pending: leavesWork(records)
          ? "had a wake-up or a subagent, and has not reported since its last prompt that those are done"
          : undefined,
      };
    },
    async holders(machine, place, id) {
      const files = await scanStore(machine, `${configFolder(place)}/sessions`, "./*.json", {
        id: ['"sessionId": *"', ANY_TEXT],
      });
      return files.flatMap(({ path, fields }) => (fields.id === id && Number.parseInt(path, 10)) || []);
    },
  },
};
