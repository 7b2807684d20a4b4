import { LIMITS } from "../../protocol/limits.ts";
import { Pace } from "../../protocol/pace.ts";
import { attempt, unwrap } from "../../protocol/reply.ts";
import { newId } from "../supervisor/ids.ts";
import { reportOnFailure } from "../ui/Message.tsx";
import type { Scope } from "../window/scope.ts";

/** The browser goes on reading the address after the click. */
const SAVE_PATIENCE_MS = 600_000;

const CHANGED = "It changed while it was being read.";

const bytesOf = (base64: string) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

function save(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVE_PATIENCE_MS);
}

/** Brings a file to the computer that shows this window. It is saved only once it is whole. */
export async function downloadFile(scope: Scope, machine: string, path: string): Promise<void> {
  const name = path.slice(path.lastIndexOf("/") + 1);
  const title = `Downloading ${name} from ${scope.supervisor.nameOfMachine(machine)}`;
  const reply = await scope.transfers.run({ id: newId(6), title, nodeId: null, size: null }, (signal, show) =>
    attempt(async () => {
      const pace = new Pace(LIMITS.filePieceBytes);
      const read = async (offset: number, length: number) =>
        unwrap(await pace.time(scope.call("file.read", { machine, path, offset, length })));
      const first = await read(0, pace.bytes);
      const { size } = first;
      const parts = [new Blob([bytesOf(first.base64).subarray(0, size)])];
      let latest = first;
      for (let offset = parts[0]?.size ?? 0; offset < size && !signal.aborted; ) {
        show(offset, size);
        const piece = await read(offset, Math.min(pace.bytes, size - offset));
        if (!piece.base64 || (piece.version !== latest.version && piece.size <= latest.size))
          throw new Error(CHANGED);
        const part = new Blob([bytesOf(piece.base64)]);
        parts.push(part);
        offset += part.size;
        latest = piece;
      }
      // A log has only grown, while a file that was written anew begins differently too.
      if (
        latest.version !== first.version &&
        (await read(0, bytesOf(first.base64).length)).base64 !== first.base64
      )
        throw new Error(CHANGED);
      return { content: new Blob(parts, { type: "application/octet-stream" }) };
    }),
  );
  if (reply?.ok) save(name, reply.content);
  else if (reply) scope.toasts.show(reportOnFailure(`Could not download ${name}`, reply));
}
