import type { Client } from "../protocol/client.ts";
import { classifyInput } from "../protocol/input.ts";
import type { StreamEnd } from "../protocol/messages.ts";
import { unwrap } from "../protocol/reply.ts";
import { withoutControlStrings } from "./control-strings.ts";
import { GAP, lendTerminal, sizeNow } from "./lend-terminal.ts";

/** As a window does it, since the key may run no tmux there. Returns how it ended, as a sentence. */
export async function attachRelayed(client: Client, name: string, nodeId: string): Promise<string> {
  const mayType = unwrap(await client.ready).access === "full";
  const seen = { why: null as StreamEnd | null, needs: null as string | null };
  const filter = withoutControlStrings();
  const { ending, lostKeys } = await lendTerminal(async (terminal) => {
    const stream = client.attach(nodeId, sizeNow(), {
      output: (data, parsed) => terminal.show(filter(data), parsed),
      gap: terminal.gap,
      sized(size) {
        if (size && (size.cols > sizeNow().cols || size.rows > sizeNow().rows))
          seen.needs = `${size.cols} by ${size.rows}`;
      },
      closed(why) {
        seen.why = why;
        terminal.end(why === "failed" ? "failed" : "closed");
      },
    });
    unwrap(await stream.attached);
    // tmux does this itself for those who type.
    if (!mayType) terminal.show("\x1b[?1049h", () => {});
    else void client.call("window.report", { focused: true, readable: [nodeId] });
    void client.closed.then(() => terminal.end("failed"));

    return {
      write: (keys) => void ((mayType || !classifyInput(keys).typed) && stream.write(keys)),
      resize: ({ cols, rows }) => stream.resize(cols, rows),
      leave: () => stream.detach(),
      close: () => void stream.detach(),
    };
  });
  const cut = seen.needs ? ` It is ${seen.needs} cells, and this terminal showed only a part.` : "";
  if (lostKeys) throw new Error(`${GAP} Attach to ${name} again, and check what it has.`);
  if (ending === "detached") return `Detached from ${name}, which goes on running.${cut}`;
  if (seen.why === "gone") return `${name} has ended.`;
  if (seen.why === "elsewhere") return `Detached from ${name} by another program.`;
  const refusal = seen.why === null && (await client.closed).refusal;
  throw new Error(refusal || `The connection to ${name} was lost. It goes on running.`);
}
