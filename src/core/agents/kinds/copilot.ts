import { z } from "zod";
import type { Machine } from "../../machine/machine.ts";
import type { Place } from "../../store/resumption.ts";
import type { Agent, Sight } from "../agent.ts";
import { flagValue, type Grammar, withoutFlags } from "../flags.ts";
import { boxOf, footOf, isOnlyHint, type Screen, textOf } from "../screen.ts";
import { ANY_TEXT, filesHeldBy, findFiles, matchesIn, PROSE, parseJson, scanStore, UUID } from "../stores.ts";
import { COPILOT_ARCHIVE } from "../transcripts/archives/copilot.ts";
import { COPILOT_FORMAT } from "../transcripts/copilot.ts";
import { COPILOT_SUMMARY } from "../transcripts/summaries/copilot.ts";

const copilotHome = ({ variables, home }: Place) => variables.COPILOT_HOME || `${home}/.copilot`;
const sessionsFolder = (place: Place) => `${copilotHome(place)}/session-state`;
const transcriptFiles = (machine: Machine, place: Place, id: string) =>
  findFiles(machine, `${sessionsFolder(place)}/${id}`, "./events.jsonl");

const GRAMMAR: Grammar = {
  nothing: `--fleet --trust-folder -s --silent --disable-client-telemetry --enable-memory --continue --allow-all-tools
    --allow-all-paths --allow-all-urls --allow-all --yolo --disallow-temp-dir --banner --screen-reader --plain-diff
    --disable-builtin-mcps --enable-all-github-mcp-tools --autopilot --plan --experimental --remote --assisted-approval
    --sandbox --cloud --acp`,
  oneValue: `-i --interactive -p --prompt --model --reasoning-effort --context --auto-tier --agent -n --name --session-id
    --new-session-id -C --log-dir --log-level --stream --output-format --add-dir --attachment --disable-mcp-server
    --enable-mcp-server --add-github-mcp-toolset --add-github-mcp-tool --plugin-dir --additional-mcp-config
    --mcp-github-auth --max-autopilot-continues --mode --max-ai-credits --config-dir`,
  maybeAValue: "-r --resume --connect --share --bash-env --mouse -w --worktree",
  manyValues:
    "--allow-tool --deny-tool --available-tools --excluded-tools --secret-env-vars --allow-url --deny-url",
  once: "-i --interactive --fleet --attachment -r --resume --continue --session-id --new-session-id -n --name",
  headless: "-p --prompt --acp",
  unresumable: "--connect --cloud --config-dir -w --worktree",
  // It takes no prompt but by a flag.
  keepsWords: true,
};

const MODE_FLAGS = "--mode --plan --autopilot";
const APPROVAL_FLAGS = "--yolo --allow-all";

function readScreen(screen: Screen): Sight | null {
  // Where it knows the terminal's colours, its prompt is shaded, with half blocks for rules and a bar for a mark.
  const shaded = boxOf(screen, ({ text }) => /^(╻▄+|╹▀+)$/.test(text));
  const [box, mark] = shaded ? [shaded, "┃"] : [boxOf(screen), "❯"];
  if (!box?.inside[0]?.text.startsWith(mark) || /\bShell · /.test(box.below))
    return /to navigate|enter to (select|confirm)|esc to cancel/i.test(footOf(screen, 4))
      ? { shows: "a dialog" }
      : null;
  if (/ (Working|Waiting for)|esc interrupt/.test(box.below)) return { shows: "a turn" };
  const [, mode, approval] = /(Interactive|Plan|Autopilot) · (Manual|Allow|Assisted)/.exec(box.below) ?? [];
  const isEmpty = isOnlyHint(box.inside, mark);
  if (isEmpty && !mode) return { shows: "its start" };
  return {
    shows: isEmpty ? "an empty prompt" : "a draft",
    draft: textOf(box.inside),
    mode: mode && `${mode} ${approval}`.toLowerCase(),
    pending: /\d+ scheduled$/.test(box.above) ? "a scheduled prompt" : undefined,
  };
}

const OpenSessions = z.record(z.string(), z.object({ working: z.boolean() }));

export const copilot: Agent = {
  name: "copilot",
  label: "Copilot CLI",
  commands: ["copilot"],
  paths: /\/@github\/copilot[\w-]*\//,
  integration: {
    grammar: GRAMMAR,
    folders: ["COPILOT_HOME"],
    speaksThrough: "its screen",
    statusFiles: (process) => [`${copilotHome(process)}/open-sessions-state.json`],
    readScreen,
    asksPermission: /^Do you want to (run|create|edit|update) /m,
    hasShellMark: true,
    longestPaste: 16_000,
    record: {
      format: COPILOT_FORMAT,
      summary: COPILOT_SUMMARY,
      stores: (place) => [sessionsFolder(place)],
      archive: COPILOT_ARCHIVE,
      files: transcriptFiles,
    },
    /** Its log tells which is in front. After `/new` or `/resume` it keeps the earlier ones open. */
    async findConversation(machine, { process, statusFile }) {
      const files = await filesHeldBy(machine, process);
      const logs = files.filter((file) => /\/process-[\d-]+\.log$/.test(file));
      const logged =
        logs.length > 0
          ? await matchesIn(machine, logs, `INFO. Registering foreground session: [0-9a-f-]+`)
          : [];
      const locks = files.flatMap((file) => /[^/]+\/inuse\.\d+\.hold$/.exec(file)?.[0] ?? []);
      const given = flagValue(process.args, GRAMMAR, "-r --resume") ?? "";
      const idsIn = (texts: string[]) => texts.flatMap((text) => UUID.exec(text)?.[0] ?? []);
      const held = [...new Set(idsIn([...logged, ...locks, given]))];
      const conversation = idsIn(logged).at(-1) ?? (held.length === 1 ? held[0] : null) ?? null;
      const open = OpenSessions.safeParse(parseJson(statusFile)).data;
      const isAnotherAtWork = held.some((id) => id !== conversation && open?.[id]?.working);
      return {
        conversation,
        pending: isAnotherAtWork ? "another conversation at work" : null,
        ignoresStatus: held.length === 1,
      };
    },
    whyUnknown:
      "Copilot CLI has not opened its conversation yet, or has several open and keeps no log of the one in front.",
    /** A conversation keeps its own modes, but a flag would override them. */
    resume(args, { conversation, mode }) {
      const [working = "", approval = "allow"] = mode?.split(" ") ?? [];
      const overriding = `${mode ? MODE_FLAGS : ""} ${approval === "allow" ? "" : APPROVAL_FLAGS}`;
      return [
        ...(conversation ? [`--resume=${conversation}`] : []),
        ...(mode && !conversation ? ["--mode", working] : []),
        ...withoutFlags(args, GRAMMAR, overriding),
      ];
    },
    async conversations(machine, place) {
      const files = await scanStore(machine, sessionsFolder(place), "./*/events.jsonl", {
        folder: ['"cwd":"', ANY_TEXT],
        prompt: ['"type":"user.message","data":\\{"content":"', PROSE],
      });
      return files.flatMap(({ path, modifiedAt, fields: { folder, prompt } }) => {
        const id = UUID.exec(path)?.[0];
        return id && folder ? { id, folder, title: prompt ?? null, updatedAt: modifiedAt } : [];
      });
    },
    async transcript(machine, place, id) {
      const paths = await transcriptFiles(machine, place, id);
      return paths.length > 0 ? { paths } : null;
    },
  },
};
