import { z } from "zod";
import type { Machine } from "../../machine/machine.ts";
import type { Place } from "../../store/resumption.ts";
import type { Agent, AgentProcess, Sight } from "../agent.ts";
import { flagValue, type Grammar } from "../flags.ts";
import { type Candidate, linkByPane } from "../linking.ts";
import { traceUnseen } from "../outside/births.ts";
import { boxOf, type Screen, textOf } from "../screen.ts";
import { ANY_TEXT, endsOf, findFiles, PROSE, parseJson, scanStore, UUID } from "../stores.ts";
import { PI_ARCHIVE } from "../transcripts/archives/pi.ts";
import { PI_FORMAT } from "../transcripts/pi.ts";
import { PI_SUMMARY } from "../transcripts/summaries/pi.ts";

const GRAMMAR: Grammar = {
  nothing: `-c --continue -r --resume --no-session -nt --no-tools -nbt --no-builtin-tools -ne --no-extensions --no-mcp -ns
    --no-skills -np --no-prompt-templates --no-themes -nc --no-context-files --verbose -a --approve -na --no-approve
    --offline`,
  oneValue: `--mode --provider --model --api-key --system-prompt --append-system-prompt -n --name --session --session-id
    --fork --session-dir --agent-dir --models -t --tools -xt --exclude-tools --thinking --export -e --extension --skill
    --prompt-template --theme --use-theme --tui-mode`,
  maybeAValue: "-p --print --list-models",
  once: "-c --continue -r --resume --session --session-id --fork",
  headless: "-p --print --mode --export --list-models",
  unresumable: "--no-session --session-dir --agent-dir",
};

const sessionsFolder = ({ variables, home }: Place) =>
  variables.PI_CODING_AGENT_SESSION_DIR || `${variables.PI_CODING_AGENT_DIR || `${home}/.pi/agent`}/sessions`;

const transcriptFiles = (machine: Machine, place: Place, id: string) =>
  findFiles(machine, sessionsFolder(place), `*_${id}.jsonl`);

const idOf = (path: string) => /_([\w-]+)\.jsonl$/.exec(path.split("/").at(-1) ?? "")?.[1];

function readScreen(screen: Screen): Sight | null {
  const box = boxOf(screen);
  if (!box) return null;
  if (/↑↓ navigate|\[y\/N\]/.test(textOf(box.inside))) return { shows: "a dialog" };
  if (!/(%|\?)\/[\d.]+[kM]?/.test(box.below)) return null;
  if (/^── \S+ \p{Lu}/u.test(box.rule)) return { shows: "a turn" };
  const isEmpty = box.inside.length === 1 && textOf(box.inside) === "";
  const tokens = /↑\S+ ↓\S+/.exec(box.below)?.[0];
  return {
    shows: isEmpty ? "an empty prompt" : "a draft",
    draft: textOf(box.inside),
    marker: tokens,
    wasPrompted: tokens !== undefined,
  };
}

const Head = z.object({ id: z.string(), timestamp: z.coerce.date(), cwd: z.string() });
const Message = z.object({
  timestamp: z.coerce.date(),
  message: z.object({ content: z.array(z.object({ text: z.string().optional() })) }),
});

function candidateOf([head, asked, answered]: string[], { folder }: AgentProcess): Candidate[] {
  const session = Head.safeParse(parseJson(head)).data;
  if (session?.cwd !== folder) return [];
  const [prompt, reply] = [asked, answered].map((line) => {
    const { timestamp, message } = Message.safeParse(parseJson(line)).data ?? {};
    return (
      timestamp &&
      message && { at: timestamp.getTime(), text: message.content.map(({ text }) => text ?? "").join("") }
    );
  });
  const isAnswered = prompt && reply && reply.at >= prompt.at;
  return [
    {
      id: session.id,
      startedAt: session.timestamp.getTime(),
      isEmpty: false,
      prompt: prompt ?? null,
      reply: isAnswered ? reply.text : null,
    },
  ];
}

const givenTo = ({ args }: AgentProcess) =>
  UUID.exec(flagValue(args, GRAMMAR, "--session --session-id") ?? "")?.[0];

async function candidatesOf(
  machine: Machine,
  process: AgentProcess,
  known: string | null,
): Promise<Candidate[]> {
  const paths = (await scanStore(machine, sessionsFolder(process), "*.jsonl"))
    .filter(({ path, modifiedAt }) => idOf(path) === known || modifiedAt + 1000 > process.row.startedAt)
    .map(({ path }) => `${sessionsFolder(process)}/${path}`);
  const ends = await endsOf(machine, paths, [PI_FORMAT.lines.prompts, PI_FORMAT.lines.others]);
  return ends.flatMap((lines) => candidateOf(lines, process));
}

export const pi: Agent = {
  name: "pi",
  label: "Pi",
  commands: ["pi"],
  paths: /\/pi-coding-agent\//,
  integration: {
    grammar: GRAMMAR,
    folders: ["PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"],
    speaksThrough: "its screen",
    hidesArguments: true,
    detachesServers: true,
    readScreen,
    hasShellMark: true,
    record: {
      format: PI_FORMAT,
      summary: PI_SUMMARY,
      stores: (place) => [sessionsFolder(place)],
      archive: PI_ARCHIVE,
      files: transcriptFiles,
    },
    async findConversation(machine, search) {
      const known = search.known ?? givenTo(search.process) ?? null;
      return linkByPane(await candidatesOf(machine, search.process, known), { ...search, known });
    },
    async trace(machine, tracing) {
      const given = givenTo(tracing.process);
      return traceUnseen(await candidatesOf(machine, tracing.process, given ?? null), tracing, given);
    },
    question: { command: "/session", answer: new RegExp(`^ ID: (${UUID.source})`, "gm") },
    whyUnknown: "Pi tells its conversation only when it is asked at an empty prompt.",
    forksWhenMoved: true,
    resume: (args, { conversation, movedTo }) => [
      ...(conversation ? [movedTo ? "--fork" : "--session", conversation] : []),
      ...args,
    ],
    async conversations(machine, place) {
      const files = await scanStore(machine, sessionsFolder(place), "*.jsonl", {
        folder: ['"cwd":"', ANY_TEXT],
        prompt: ['"role":"user","content":\\[\\{"type":"text","text":"', PROSE],
      });
      return files.flatMap(({ path, modifiedAt, fields: { folder, prompt } }) => {
        const id = idOf(path);
        return id && folder ? { id, folder, title: prompt ?? null, updatedAt: modifiedAt } : [];
      });
    },
    async transcript(machine, place, id) {
      const paths = await transcriptFiles(machine, place, id);
      return paths.length > 0 ? { paths } : null;
    },
  },
};
