import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import { formatBytes } from "../../protocol/format.ts";
import { parseJson } from "../agents/stores.ts";
import type { FileArchive } from "../agents/transcripts/archives/archive.ts";
import type { KnownStore, Unread } from "../store/search/catalogue.ts";
import { unlessMissing } from "../support/files.ts";
import { Account, digestOf, type Stretch } from "./account.ts";
import { Lines, LONGEST_LINE_BYTES, pour, pourUnpacked } from "./lines.ts";

const NOISE_BYTES = 400;
const PROOF_BYTES = 2048;

/** Of the file's identity, its start, and what stands just before that offset. */
function proofAt(descriptor: number, inode: number, offset: number): string {
  const length = Math.min(offset, PROOF_BYTES);
  const bytes = Buffer.alloc(2 * length);
  readSync(descriptor, bytes, 0, length, 0);
  readSync(descriptor, bytes, length, length, offset - length);
  return digestOf(String(inode), bytes);
}

/** What has been appended to a transcript since its bookmark, or all of it if it has changed in any other way. */
export function* readFile(archive: FileArchive, store: KnownStore, transcript: Unread): Generator<Stretch> {
  const { directory, name, bookmark, modifiedAt } = transcript;
  const descriptor = unlessMissing(() => openSync(join(store.folder, directory, name), "r"));
  if (descriptor === null) return;
  try {
    const { ino, size } = fstatSync(descriptor);
    const account = new Account(bookmark, modifiedAt, archive.needsReply);
    const stretchTo = (offset: number) => account.stretchTo(offset, proofAt(descriptor, ino, offset));
    const { offset, proof } = account.place;
    const hasGrown = name.endsWith(".jsonl") && size > offset && proof === proofAt(descriptor, ino, offset);
    if (bookmark && !hasGrown) account.beginAnew();

    const { folderFile } = archive;
    const folder =
      folderFile && unlessMissing(() => readFileSync(join(store.folder, directory, folderFile), "utf8"));
    const conversation = archive.transcripts.exec(join(directory, name))?.groups?.id;
    const isArchived = archive.archivedStore?.test(store.folder) ?? false;
    account.learn([{ kind: "about", conversation, folder: folder?.trim(), isArchived }]);

    const learn = (value: unknown) => value !== null && account.learn(archive.notesOf(value));
    const lines = new Lines((line) => {
      if (!archive.noise?.test(line.toString("latin1", 0, NOISE_BYTES))) learn(parseJson(line.toString()));
    });
    if (name.endsWith(".json")) {
      if (size > LONGEST_LINE_BYTES)
        throw new Error(`It is one value of over ${formatBytes(LONGEST_LINE_BYTES)}.`);
      learn(parseJson(readFileSync(descriptor, "utf8")));
    } else if (name.endsWith(".zst")) {
      for (const at of pourUnpacked(descriptor, size, (bytes) => lines.add(bytes))) yield stretchTo(at);
    } else {
      for (const at of pour(descriptor, account.place.offset, size, (bytes) => lines.add(bytes)))
        if (at < size) yield stretchTo(at - lines.unfinishedBytes);
    }
    // A last line that is whole counts without its line break. One that is torn is read again when the file grows.
    const last = lines.unfinishedBytes > 0 ? parseJson(lines.unfinished().toString()) : null;
    learn(last);
    yield stretchTo(last || name.endsWith(".zst") ? size : Math.max(0, size - lines.unfinishedBytes));
  } finally {
    closeSync(descriptor);
  }
}
