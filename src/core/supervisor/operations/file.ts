import { assertFileFits } from "../../../protocol/limits.ts";
import { readPiece } from "../../machine/node-files.ts";
import type { Handlers } from "../dispatcher.ts";

const PROGRESS_EVERY_MS = 100;

export const handlers: Handlers<"file"> = {
  async "file.send"({ machines, uploads }, file, { signal, progress }) {
    let toldAt = performance.now();
    function onSent(sentBytes: number) {
      if (performance.now() - toldAt < PROGRESS_EVERY_MS) return;
      toldAt = performance.now();
      progress({ sentBytes, path: null });
    }
    const path = await uploads.send(machines.get(file.machine).machine, file, { signal, onSent });
    return { sentBytes: file.size, path };
  },

  "file.piece": ({ uploads }, { id, base64 }) => uploads.take(id, Buffer.from(base64, "base64")),

  async "file.read"({ machines }, { machine, path, offset, length }) {
    const piece = await readPiece(machines.get(machine).machine, path, offset, length);
    assertFileFits(piece.size);
    return piece;
  },
};
