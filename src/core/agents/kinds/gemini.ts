import { randomUUID } from "node:crypto";
import type { Turn } from "../../../protocol/agents.ts";
import { indexBy } from "../../../protocol/collections.ts";
import type { Machine } from "../../machine/machine.ts";
import type { Place } from "../../store/resumption.ts";
import type { Agent } from "../agent.ts";
import { flagsTaking, flagValue } from "../flags.ts";
import { ANY_TEXT, PROSE, scanStore, UUID } from "../stores.ts";

const TURNS: Record<string, Turn> = { "✦": "working", "⏲": "working", "✋": "needs-you", "◇": "idle" };

/** A turn is seen a moment after it began, and a file's time comes in whole seconds. */
const TURN_SLACK_MS = 4000;

/** Its chats, each with the folder that it belongs to. One that was never answered cannot be resumed. */
async function chats(machine: Machine, { variables, home }: Place) {
  const folder = `${variables.GEMINI_CLI_HOME || home}/.gemini/tmp`;
  const [roots, files] = await Promise.all([
    scanStore(machine, folder, "./*/.project_root", { folder: ["", "^/.*"] }),
    scanStore(machine, folder, "./*/chats/session-*.json*", {
      id: ['"sessionId": *"', ANY_TEXT],
      prompt: ['"type":"user","content":\\[\\{"text":"', PROSE],
      answer: ['"type": *"', "gemini"],
    }),
  ]);
  const folders = new Map(roots.map(({ path, fields }) => [path.split("/")[0], fields.folder]));
  return files.map(({ path, modifiedAt, fields }) => ({
    id: fields.id ?? "",
    folder: folders.get(path.split("/")[0]) ?? "",
    title: fields.prompt ?? null,
    updatedAt: modifiedAt,
    answered: Boolean(fields.answer),
  }));
}

export const gemini: Agent = {
  name: "gemini",
  label: "Gemini CLI",
  commands: ["gemini"],
  paths: /\/@google\/gemini-cli\//,
  integration: {
    flags: flagsTaking({
      nothing: "-y --yolo -s --sandbox --screen-reader",
      oneValue: `-m --model --approval-mode --policy --admin-policy --include-directories -e --extensions
        --allowed-mcp-server-names`,
    }),
    speaksThroughTmux: true,
    read({ title, process }) {
      // A run without its screen sets no title, so this one was left by an earlier Gemini.
      const isHeadless = process.args.some((word) => /^(-p|--prompt)(=|$)/.test(word));
      return { turn: (!isHeadless && TURNS[title.charAt(0)]) || "unknown" };
    },
    /** The id that it was given holds until `/clear` or `/resume`, whose only trace is another chat being written. */
    async findConversation(machine, { process, lastTurnAt }, taken) {
      const given = UUID.exec(flagValue(process.args, "--session-id", "--resume", "-r") ?? "")?.[0];
      if (!given) return null;
      const all = await chats(machine, process);
      const folder = all.find(({ id }) => id === given)?.folder;
      const movedOn = all.some(
        (chat) =>
          chat.folder === folder &&
          chat.answered &&
          // A file's time comes in whole seconds.
          chat.updatedAt + 1000 > process.row.startedAt &&
          chat.id !== given &&
          !taken.has(chat.id),
      );
      // `/resume` may have gone to a chat that is known as another's. Then its last turn is not in its own.
      const written = all.filter(
        (chat) => chat.folder === folder && lastTurnAt && chat.updatedAt + TURN_SLACK_MS >= lastTurnAt,
      );
      const turnWentElsewhere = written.length > 0 && !written.some(({ id }) => id === given);
      return movedOn || turnWentElsewhere ? null : given;
    },
    whyUnknown:
      "Gemini CLI does not say which conversation it has open. That is known only when it is started from New agent or with --session-id, and until another chat is written in its folder, as after /clear.",
    // A resume leaves an empty chat for a moment. Another start that finds it deletes every chat of that id.
    startsAlone: true,
    launch(args, conversation) {
      if (conversation) return { args: ["--resume", conversation, ...args] };
      const choosesItsOwn =
        args.some((word) => /^(-r|--resume|--session-(id|file))\b/.test(word)) || /^\w+$/.test(args[0] ?? "");
      return { args: choosesItsOwn ? args : ["--session-id", randomUUID(), ...args] };
    },
    /** A conversation can have several files, of which it resumes the latest. */
    async conversations(machine, place) {
      const resumable = (await chats(machine, place)).filter(({ answered, id }) => answered && UUID.test(id));
      return [
        ...indexBy(
          resumable.toSorted((a, b) => a.updatedAt - b.updatedAt),
          ({ id }) => id,
        ).values(),
      ];
    },
    hasTranscript: async (machine, place, id) =>
      (await chats(machine, place)).some((chat) => chat.id === id && chat.answered),
  },
};
