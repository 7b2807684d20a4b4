import type { Command } from "commander";
import { LIMITS } from "../../protocol/limits.ts";
import { unwrap } from "../../protocol/reply.ts";
import type { Coverage, Match } from "../../protocol/search.ts";
import { describeIndexing, OPEN_OUTSIDE } from "../../protocol/search-text.ts";
import { seconds, type Target, wholeNumber, withHost } from "../arguments.ts";
import { respond } from "../output.ts";
import { withSupervisor } from "../supervisor.ts";

type Options = Target & { limit: number; timeout?: number };

/** A running supervisor goes on indexing after the answer. A lone command waits for all, since nothing else would. */
const PATIENCE_SECONDS = 5;

function dateOf(at: number): string {
  const local = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return Number.isNaN(local.getTime()) ? "?" : local.toISOString().slice(0, 16).replace("T", " ");
}

function describe({
  at,
  label,
  project,
  folder,
  name,
  live,
  outside,
  conversation,
  excerpt,
}: Match): string[] {
  const where = outside ? OPEN_OUTSIDE : name && `${name}${live ? "" : " (not running)"}`;
  return [
    [dateOf(at), label, project ?? folder, conversation, where].filter(Boolean).join("  "),
    `  ${excerpt}`,
  ];
}

function showProgress({ indexing }: Pick<Coverage, "indexing">): void {
  const text =
    indexing && indexing.total > 0 ? `Indexing: ${indexing.read} of ${indexing.total} transcripts` : "";
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

export function search(program: Command): void {
  withHost(program.command("search"))
    .description("find words in the prompts and replies of all conversations on this machine")
    .argument("<text...>", "the words; put -- before one that begins with a dash")
    .option("--limit <count>", "the most conversations to show", wholeNumber(1, LIMITS.matches), 50)
    .option("--timeout <seconds>", "how long to wait for an incomplete index", seconds)
    .action(async (words: string[], { host, limit, timeout }: Options, command: Command) => {
      const text = words
        .join(" ")
        .replace(/[\s\p{Cc}]+/gu, " ")
        .trim();
      if (!text) command.error("error: the text to search for is empty");
      if (host !== undefined)
        throw new Error(
          "Only this machine's conversations can be searched. If Moorage runs on the other one, use --relay.",
        );
      const answer = await withSupervisor("search", async (_call, client, isAlone) => {
        const patience = timeout ?? (isAlone ? undefined : PATIENCE_SECONDS);
        const input = { text, limit, timeoutMs: patience && patience * 1000 };
        return unwrap(await client.call("conversation.search", input, { onProgress: showProgress }));
      }).finally(() => showProgress({ indexing: null }));

      const { matches, more, complete, indexing } = answer;
      const warnings = [...(indexing ? [describeIndexing(indexing)] : []), ...answer.warnings];
      const none = complete ? "No conversation holds that." : "Nothing that has been read holds that.";
      const hint = text.includes('"')
        ? ["Quotes are searched as text. Without them, the words may stand in any order."]
        : [];
      const lines = [
        ...matches.flatMap(describe),
        ...(more ? ["Older ones hold it too. Add a word, or raise --limit."] : []),
      ];
      respond(command, { ...answer, warnings }, matches.length > 0 ? lines : [none, ...hint], warnings);
    });
}
