import { ConversationId } from "../../protocol/agents.ts";
import type { Settings } from "../../protocol/settings.ts";
import type { Agent, Integration } from "./agent.ts";
import { footOf } from "./screen.ts";
import { filesHeldBy } from "./stores.ts";

type Entry = Settings["agents"][number];

const SCROLLBACK_LINES = 2000;
const ID = "{id}";

/** Where some arguments hold the words that resume a conversation, and its id. */
function findResume(args: string[], template: string[]): { at: number; id: string } | null {
  const idAt = template.findIndex((word) => word.includes(ID));
  const [before = "", after = ""] = template[idAt]?.split(ID) ?? [];
  for (let at = 0; at + template.length <= args.length; at++) {
    const word = args[at + idAt] ?? "";
    const id = word.slice(before.length, word.length - after.length);
    if (template.every((each, index) => each.replace(ID, id) === args[at + index])) return { at, id };
  }
  return null;
}

function integrationOf(
  label: string,
  { resume = [], conversation, ready, options = [] }: Entry,
): Integration {
  const [pattern, atPrompt] = [new RegExp(conversation ?? "(?!)", "gm"), new RegExp(ready ?? "(?!)", "m")];
  const idsIn = (text: string) => [...text.matchAll(pattern)].flatMap((match) => match[1] ?? match[0]);
  const flags = resume.filter((word) => word.startsWith("-")).map((word) => word.replace(/=.*/s, ""));
  return {
    grammar: { oneValue: options.join(" "), maybeAValue: flags.join(" "), once: flags.join(" ") },
    folders: [],
    speaksThrough: "its screen",
    readScreen: (screen) =>
      screen.length === 0 ? null : { shows: atPrompt.test(footOf(screen, 1)) ? "an empty prompt" : "a turn" },
    async findConversation(machine, { process, title, readPane, known }) {
      const held = new Set((await filesHeldBy(machine, process)).flatMap(idsIn));
      if (held.size > 1) return { conversation: null };
      const id =
        [...held][0] ??
        idsIn(title)[0] ??
        idsIn(await readPane(SCROLLBACK_LINES)).at(-1) ??
        known ??
        findResume(process.args, resume)?.id;
      return { conversation: ConversationId.safeParse(id).data ?? null };
    },
    whyUnknown: `The "conversation" pattern of ${label} matches no single id in its open files, its title or its screen.`,
    resume: (args, to) => [...resume.map((word) => word.replace(ID, to.conversation ?? "")), ...args],
    conversations: async () => [],
    // Where it keeps them is not known, so only a wake can tell.
    transcript: async () => ({ paths: [] }),
  };
}

/** One that the user added in settings. */
export function customAgent(entry: Entry): Agent {
  const { name, label = name, command = name, resume } = entry;
  return { name, label, commands: [command], ...(resume && { integration: integrationOf(label, entry) }) };
}
