import { assertFileFits, LIMITS } from "../../protocol/limits.ts";
import { Pace } from "../../protocol/pace.ts";
import { attempt, unwrap } from "../../protocol/reply.ts";
import { newId } from "../supervisor/ids.ts";
import { isRemote } from "../supervisor/machines.ts";
import { reportOnFailure } from "../ui/Message.tsx";
import type { Scope } from "../window/scope.ts";

/** `path` is where it lies on this computer, which only the desktop app is told, and only of a drop. */
export type GivenFile = { file: File; path?: string };
/** The node need not exist yet. */
export type Recipient = { machine: string; nodeId: string };

function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,?/, ""));
    reader.onerror = () =>
      reject(new Error("It could not be read. Only a file can be sent, and not a folder."));
    reader.readAsDataURL(blob);
  });
}

/** Ends early once a piece is refused, for which the sending has the reason. */
async function sendPieces({ call }: Scope, id: string, file: File): Promise<void> {
  const pace = new Pace(LIMITS.filePieceBytes);
  // A folder shows only by failing to be read as a whole, and may have no size.
  if (file.size <= pace.bytes) await base64Of(file);
  for (let offset = 0; ; ) {
    const piece = file.slice(offset, offset + pace.bytes);
    offset += piece.size;
    const base64 = piece.size > 0 ? await base64Of(piece) : "";
    if (!(await pace.time(call("file.piece", { id, base64 }))).ok || !base64) return;
  }
}

/** Its path on that machine. Null if it was cancelled, or failed, which is shown. */
async function upload(scope: Scope, to: Recipient, { file, path }: GivenFile, turn: Promise<unknown>) {
  const [id, { name, size }] = [newId(6), file];
  const title = `Sending ${name} to ${scope.supervisor.nameOfMachine(to.machine)}`;
  const reply = await scope.transfers.run({ id, title, nodeId: to.nodeId, size }, (cancelled, show) =>
    attempt(async () => {
      assertFileFits(size);
      await turn;
      cancelled.throwIfAborted();
      const stop = new AbortController();
      cancelled.addEventListener("abort", () => stop.abort());
      const sent = scope.call(
        "file.send",
        { id, ...to, name, size, from: path },
        { signal: stop.signal, onProgress: ({ sentBytes }) => show(sentBytes, size) },
      );
      const pieces = path ? sent : sendPieces(scope, id, file).then(() => sent);
      return unwrap(await Promise.race([sent, pieces]).finally(() => stop.abort()));
    }),
  );
  if (reply?.ok === false) scope.toasts.show(reportOnFailure(`Could not send ${name}`, reply));
  return reply?.ok ? reply.path : null;
}

/** Calls back with the path at which that machine has each file, in their order. One that lies there is not copied. */
export function deliverFiles(
  scope: Scope,
  to: Recipient,
  files: GivenFile[],
  arrived: (path: string) => void,
): void {
  let turn: Promise<unknown> = Promise.resolve();
  for (const { file, path } of files) {
    // To a relay, a path of this computer would mean whatever lies there on its own.
    const given = { file, path: scope.supervisor.relay ? undefined : path };
    const there = given.path && !isRemote(to.machine) ? given.path : upload(scope, to, given, turn);
    turn = Promise.all([there, turn]).then(([path]) => path && arrived(path));
  }
}
