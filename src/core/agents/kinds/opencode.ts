import { z } from "zod";
import { ConversationId, Turn } from "../../../protocol/agents.ts";
import type { Place } from "../../store/resumption.ts";
import { quote, runScript } from "../../support/programs.ts";
import type { Agent, Sight } from "../agent.ts";
import { flagValue, type Grammar, hasFlag, withoutFlags } from "../flags.ts";
import { type Menu, plainText } from "../menu.ts";
import { traceInLog } from "../outside/opencode-log.ts";
import { ESC, type Screen } from "../screen.ts";
import { findFiles } from "../stores.ts";
import { OPENCODE_ARCHIVE } from "../transcripts/archives/opencode.ts";
import { OPENCODE_FORMAT } from "../transcripts/opencode.ts";
import { OPENCODE_SUMMARY } from "../transcripts/summaries/opencode.ts";

const dataFolder = ({ variables, home }: Place) =>
  `${variables.XDG_DATA_HOME || `${home}/.local/share`}/opencode`;

const GRAMMAR: Grammar = {
  nothing: "--print-logs --pure --mdns -c --continue --fork --auto --mini --no-replay",
  oneValue:
    "--log-level --port --hostname --mdns-domain -m --model -s --session --prompt --agent --replay-limit",
  manyValues: "--cors",
  once: "-c --continue --fork -s --session --prompt",
  // Its one word is the project's folder.
  keepsWords: true,
  hasBooleanWords: true,
};

/** Its mode is the name of the agent in use, and then whether it approves by itself. */
function readScreen(screen: Screen): Sight | null {
  const edge = screen.findLastIndex(({ text }) => /^ *╹▀+/.test(text));
  const [column, width] = [
    screen[edge]?.text.indexOf("╹") ?? 0,
    /╹▀+/.exec(screen[edge]?.text ?? "")?.[0].length,
  ];
  const frame = screen
    .slice(0, Math.max(0, edge))
    .map(({ text }) => text.slice(column, column + (width ?? 0)));
  const top = frame.findLastIndex((text) => !text.startsWith("┃")) + 1;
  const lines = frame.slice(top).map((text) => text.slice(1).trim());
  const mode = /^(.+?) · /.exec(lines.pop() ?? "")?.[1];
  if (!mode) return null;
  const [last, reply] = frame
    .slice(0, top)
    .filter((text) => text.trim())
    .reverse();
  return {
    shows: /^(Ask anything….*)?$/.test(lines.join("")) ? "an empty prompt" : "a draft",
    draft: lines.join("\n"),
    mode: mode.toLowerCase(),
    // It draws its prompt, then its turns, and only then the text of a reply, which stands above this mark.
    mayBeLoading: last === undefined || (/^ *▣/.test(last) && (reply?.startsWith("┃") ?? true)),
  };
}

const ANSWERS = ["Allow once", "Allow always", "Reject"];
const TEXT_COLOUR = new RegExp(`${ESC}\\[(?:38;[\\d;]+|[39]\\d)m`, "g");

/** Its answers stand in a row, where only the colour tells the selected one. Its sidebar begins after the hints. */
function readMenu(screen: Screen): Menu | null {
  const at = screen.findLastIndex(({ text }) => new RegExp(`^ *┃ +${ANSWERS.join(" +")}`).test(text));
  const top = screen
    .slice(0, Math.max(0, at))
    .findLastIndex(({ text }) => /^ *┃ {2}△ Permission required/.test(text));
  const row = screen[at];
  if (!row || top < 0) return null;
  const colours = ANSWERS.map((label) => row.raw.slice(0, row.raw.indexOf(label)).match(TEXT_COLOUR)?.at(-1));
  const options = ANSWERS.map((label, index) => ({
    label,
    number: null,
    isSelected: colours.filter((colour) => colour === colours[index]).length === 1,
  }));
  if (options.filter(({ isSelected }) => isSelected).length !== 1) return null;
  const width = /^.*enter confirm/.exec(row.text)?.[0].length;
  const lines = screen.slice(top, at).map(({ text }) => text.slice(0, width));
  return { text: plainText([...lines, ...ANSWERS]), options, keys: { back: "Left", on: "Right" } };
}

const Listed = z.array(
  z.object({ id: ConversationId, title: z.string().nullable(), folder: z.string(), updatedAt: z.number() }),
);

export const opencode: Agent = {
  name: "opencode",
  label: "OpenCode",
  commands: ["opencode", "opencode.exe", ".opencode"],
  paths: /\/opencode-(ai|linux|darwin)[\w-]*\/bin\//,
  integration: {
    grammar: GRAMMAR,
    folders: ["XDG_DATA_HOME"],
    speaksThrough: "tmux",
    read: ({ report }) => ({
      turn: Turn.safeParse(report?.turn).data ?? "unknown",
      conversation: report?.conversation || null,
      ...(report && { wasPrompted: report.conversation !== "" }),
      marker: report?.count,
    }),
    readScreen,
    readMenu,
    picksCommands: true,
    asksPermission: /^△ Permission required/,
    record: {
      format: OPENCODE_FORMAT,
      summary: OPENCODE_SUMMARY,
      stores: (place) => [dataFolder(place)],
      archive: OPENCODE_ARCHIVE,
      files: (machine, place, id) => findFiles(machine, `${dataFolder(place)}/moorage`, `./${id}.jsonl`),
    },
    trace(machine, tracing) {
      const { process } = tracing;
      const given = hasFlag(process.args, GRAMMAR, "--fork")
        ? null
        : flagValue(process.args, GRAMMAR, "-s --session");
      return traceInLog(machine, dataFolder(process), tracing, ConversationId.safeParse(given).data ?? null);
    },
    modes: [],
    whyUnknown:
      "OpenCode tells its conversation only to a plugin. That is loaded in a new terminal, unless you set OPENCODE_TUI_CONFIG yourself or pass --pure.",
    paneSetup: (kit) =>
      `[ -n "$OPENCODE_TUI_CONFIG" ] || export OPENCODE_TUI_CONFIG=${quote(`${kit}/opencode/tui.json`)}`,
    /** It would show the conversation, and then take no prompt. */
    async carryOver(_machine, { folder }) {
      throw new Error(
        `OpenCode resumes a conversation only in ${folder}. Move the folder back, or put a link to it there.`,
      );
    },
    resume(args, { conversation, mode }) {
      const [, agent, auto] = /^(.+?)( auto)?$/.exec(mode ?? "") ?? [];
      return [
        ...(conversation ? ["-s", conversation] : []),
        ...(agent ? ["--agent", agent, ...withoutFlags(args, GRAMMAR, "--agent --auto")] : args),
        ...(auto ? ["--auto"] : []),
      ];
    },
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
    async transcript(machine, place, id) {
      const script = 'if grep -rqsF -e "$2" "$1"/opencode*.db* "$1"/storage/session; then echo found; fi';
      return (await runScript(machine, script, [dataFolder(place), id])) ? { paths: [] } : null;
    },
  },
};
