import { z } from "zod";
import type { Turn } from "../../../protocol/agents.ts";
import type { Machine } from "../../machine/machine.ts";
import type { Place } from "../../store/resumption.ts";
import type { Agent, AgentProcess, Evidence, Search, Sight } from "../agent.ts";
import { type Grammar, withoutFlags } from "../flags.ts";
import { lockedAmong, traceThroughDaemon } from "../outside/codex-daemon.ts";
import { boxOf, ESC, footOf, isOnlyHint, type Screen, shadesOf, textOf } from "../screen.ts";
import { ANY_TEXT, filesHeldBy, findFiles, matchesIn, PROSE, parseJson, scanStore, UUID } from "../stores.ts";
import { CODEX_ARCHIVE } from "../transcripts/archives/codex.ts";
import { CODEX_FORMAT } from "../transcripts/codex.ts";
import { codexSummary } from "../transcripts/summaries/codex.ts";

const codexHome = ({ variables, home }: Place) => variables.CODEX_HOME || `${home}/.codex`;
const sessionsFolder = (place: Place) => `${codexHome(place)}/sessions`;
const transcriptFiles = (machine: Machine, place: Place, id: string) =>
  findFiles(machine, sessionsFolder(place), `*/rollout-*-${id}.jsonl*`);

const PERMISSION_SWITCHES = "--dangerously-bypass-approvals-and-sandbox --yolo --approve-for-me --full-auto";
const PERMISSION_OPTIONS = "-s --sandbox -a --ask-for-approval";

const GRAMMAR: Grammar = {
  nothing: `${PERMISSION_SWITCHES} --dangerously-bypass-hook-trust --oss --search --no-alt-screen --no-daemon
    --strict-config --cloud --worktree --last --all --include-non-interactive`,
  oneValue: `${PERMISSION_OPTIONS} -c --config --enable --disable --remote --remote-auth-token-env --env -m --model
    --local-provider -p --profile -C --cd --add-dir`,
  manyValues: "-i --image",
  once: "-i --image --last --all --include-non-interactive",
  unresumable: "--remote --cloud --worktree",
};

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

/** Only the prompt's mark is bold by itself. That of an earlier prompt is faint, and a chosen option is bold all along. */
const PROMPT_MARK = new RegExp(`${ESC}\\[(?:0;)?1m(?:${ESC}\\[[34][89][\\d;]*m)*›${ESC}\\[0`);

/** Where it knows the terminal's colours, its prompt is a shaded band that ends in an empty line, and has no rules. */
function bandOf(screen: Screen) {
  const top = screen.findLastIndex(({ text }) => text.startsWith("›"));
  const shades = shadesOf(screen);
  if (!shades[top] || !PROMPT_MARK.test(screen[top]?.raw ?? "")) return null;
  const foot = screen.findIndex(({ text }, index) => index > top && text !== "" && !shades[index]);
  const lines = screen.slice(top, foot < 0 ? undefined : foot);
  // What it writes to standard error as it starts may stay on that empty line.
  if (lines.at(-1)?.text === "") lines.pop();
  return {
    // An arrow at the edge shows that a draft has scrolled.
    inside: lines.map(({ text, raw }) => ({ raw, text: text.replace(/ {2,}[↑↓]$/, "") })),
    below: foot < 0 ? "" : textOf(screen.slice(foot)),
  };
}

function readScreen(screen: Screen): Sight | null {
  const box = bandOf(screen) ?? boxOf(screen);
  if (!box?.inside[0]?.text.startsWith("›"))
    return /enter (to )?(continue|select|confirm)/i.test(footOf(screen, 2)) ? { shows: "a dialog" } : null;
  if (/\bloading\b/.test(box.below) || /^\W*Resuming session…$/m.test(textOf(screen)))
    return { shows: "its start" };
  const isChanged = /^• Permissions? /m.test(textOf(screen)) || /Plan mode/.test(box.below);
  return {
    shows: isOnlyHint(box.inside, "›") ? "an empty prompt" : "a draft",
    draft: textOf(box.inside),
    isModeChanged: isChanged,
  };
}

const Named = z.object({ id: z.string(), thread_name: z.string() });

/** For a minute after `/new` or `/resume` it still holds the one that it left. Its title names the one in front. */
async function inFrontAmong(
  machine: Machine,
  locked: string[],
  files: string[],
  { process, title }: Pick<Search, "process" | "title">,
) {
  if (hasOurTitle(process)) return locked.filter((id) => id.startsWith(ID_IN_TITLE.exec(title)?.[0] ?? ""));
  const name = /^(?:[\u2800-\u28ff] )?(.+?)(?:…|\.\.\.)? \| [^|]*$/.exec(title)?.[1];
  if (!name) return locked.filter((id) => !files.some((file) => file.endsWith(`-${id}.jsonl`)));
  const lines = await matchesIn(
    machine,
    [`${codexHome(process)}/session_index.jsonl`],
    `^.*(${locked.join("|")}).*`,
  );
  const names = new Map(
    lines
      .flatMap((line) => Named.safeParse(parseJson(line)).data ?? [])
      .map((each) => [each.id, each.thread_name]),
  );
  const exact = locked.filter((id) => names.get(id) === name);
  return exact.length > 0 ? exact : locked.filter((id) => names.get(id)?.startsWith(name));
}

const PERMISSION_RECORD = '"approval_policy":"[a-z-]+"|"active_permission_profile":\\{"id":"[^"]*"';
const SANDBOXES: Record<string, string> = {
  ":read-only": "read-only",
  ":workspace": "workspace-write",
  ":danger-full-access": "danger-full-access",
};

/** Its mode is the flags for its latest permissions, if those were ever changed. A resume keeps them unless a flag says otherwise. */
async function changedPermissions(machine: Machine, paths: string[]): Promise<string | undefined> {
  const values = (await matchesIn(machine, paths, PERMISSION_RECORD)).map(
    (record) => record.split('"').at(-2) ?? "",
  );
  const policies = values.filter((value) => /^(never|on-\w+|untrusted)$/.test(value));
  const profile = values.findLast((value) => !policies.includes(value));
  if (!profile && new Set(policies).size < 2) return undefined;
  const sandbox = SANDBOXES[profile ?? ""];
  return [...(sandbox ? ["-s", sandbox] : []), "-a", policies.at(-1) ?? "on-request"].join(" ");
}

const withOurTitle = (args: string[]) =>
  args.includes(SHOW_ID_IN_TITLE[1] ?? "") ? args : [...SHOW_ID_IN_TITLE, ...args];

export const codex: Agent = {
  name: "codex",
  label: "Codex",
  commands: ["codex"],
  paths: /\/@openai\/codex[\w-]*\/|\/codex-(x86_64|aarch64)-[\w-]+$/,
  integration: {
    grammar: GRAMMAR,
    folders: ["CODEX_HOME"],
    speaksThrough: "tmux",
    statusFiles: (process) => (hasOurTitle(process) ? [] : [`${codexHome(process)}/config.toml`]),
    read: (evidence) => ({ turn: turnOf(evidence) }),
    readScreen,
    asksPermission: /^Would you like to (run the following command|make the following edits)\?/m,
    hasShellMark: true,
    record: {
      format: CODEX_FORMAT,
      summary: codexSummary(codexHome),
      stores: (place) => [sessionsFolder(place), `${codexHome(place)}/archived_sessions`],
      archive: CODEX_ARCHIVE,
      files: transcriptFiles,
    },
    drawsBeforeSpeaking: true,
    worksAtStart: true,
    /** Through its daemon it holds no lock itself. */
    async findConversation(machine, search) {
      const files = await filesHeldBy(machine, search.process);
      const locked = lockedAmong(files);
      const [id = null, another] =
        locked.length > 1 ? await inFrontAmong(machine, locked, files, search) : locked;
      if (!id || another) return { conversation: null };
      // It opens its record with the first turn. Its title also spins while it starts its servers.
      return { conversation: id, wasPrompted: files.some((file) => file.includes(`-${id}.jsonl`)) };
    },
    trace: (machine, tracing) =>
      traceThroughDaemon(machine, tracing, (ids) => inFrontAmong(machine, ids, tracing.daemonFiles, tracing)),
    heldByDaemon: lockedAmong,
    leavesAlternateScreen: true,
    whyUnknown:
      "This Codex runs through its shared daemon, or has several conversations of one name open, so the one in this terminal is not known. Start it in a new terminal, or with --no-daemon.",
    // Set and empty, this keeps it from using its daemon.
    paneSetup: () => 'export CODEX_EXEC_SERVER_URL="${CODEX_EXEC_SERVER_URL-}"',
    launch: (args) => (/^[a-z][\w-]*$/.test(args[0] ?? "") ? args : withOurTitle(args)),
    resume: (args, { conversation, mode, movedTo }) => [
      ...(conversation ? ["resume", conversation] : []),
      ...(movedTo ? ["-C", movedTo] : []),
      ...(mode?.split(" ") ?? []),
      ...withOurTitle(
        withoutFlags(
          args,
          GRAMMAR,
          `${mode ? `${PERMISSION_SWITCHES} ${PERMISSION_OPTIONS}` : ""} ${movedTo ? "-C --cd" : ""}`,
        ),
      ),
    ],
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
    async transcript(machine, place, id) {
      const paths = await transcriptFiles(machine, place, id);
      return paths.length > 0 ? { paths, mode: await changedPermissions(machine, paths) } : null;
    },
  },
};
