import { closeSync, fstatSync, openSync, readFileSync, readSync, type Stats } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { formatBytes } from "../../protocol/format.ts";
import { parseJson } from "../agents/stores.ts";
import type { FileArchive } from "../agents/transcripts/archives/archive.ts";
import type { KnownStore, Unread } from "../store/search/catalogue.ts";
import { unlessMissing } from "../support/files.ts";
import { Account, digestOf, type Stretch } from "./account.ts";
import { hasTooManyValues, Lines, LONGEST_LINE_BYTES, pour, pourUnpacked } from "./lines.ts";

const NOISE_BYTES = 400;
const PROOF_BYTES = 2048;
const MOST_RECORD_STARTS = 30;

/** `begin` is told whether what was read before still holds. `learn` gives false for what it cannot parse. */
type Source = {
  descriptor: number;
  stat: Stats;
  account: Account;
  lines: Lines;
  begin(stillHolds: boolean): void;
  learn(json: Buffer): boolean;
};

/** Of the file's identity, its start, and what stands just before that offset. */
function proofAt({ descriptor, stat }: Source, offset: number): string {
  const length = Math.min(offset, PROOF_BYTES);
  const bytes = Buffer.alloc(2 * length);
  readSync(descriptor, bytes, 0, length, 0);
  readSync(descriptor, bytes, length, length, offset - length);
  return digestOf(String(stat.ino), bytes);
}

function checksumOf({ descriptor, stat }: Source): number {
  let checksum = 0;
  const add = (bytes: Buffer) => {
    checksum = crc32(bytes, checksum);
  };
  Array.from(pour(descriptor, 0, stat.size, add));
  return checksum;
}

/** A file that has grown is taken to be appended to. One that has not may only have been touched, which a checksum tells. */
function* readPlain(source: Source): Generator<Stretch> {
  const { descriptor, stat, account, lines } = source;
  const { offset, proof, seen, checksum } = account.place;
  const hasOnlyGrown = stat.size > seen || (stat.size === seen && checksumOf(source) === checksum);
  source.begin(hasOnlyGrown && proof === proofAt(source, offset));

  const place = { ...account.place };
  let at = place.offset;
  function take(bytes: Buffer) {
    const unseen = bytes.subarray(place.seen - at);
    if (unseen.length > 0) place.checksum = crc32(unseen, place.checksum);
    at += bytes.length;
    place.seen = Math.max(place.seen, at);
    lines.add(bytes);
  }
  const stretchTo = (offset: number) =>
    account.stretchTo({ ...place, offset, proof: proofAt(source, offset) });
  for (const reached of pour(descriptor, at, stat.size, take))
    if (reached < stat.size) yield stretchTo(at - lines.unfinishedBytes);
  // A last line that is whole counts without its line break. One that is torn is read again when the file grows.
  yield stretchTo(source.learn(lines.unfinished()) ? at : at - lines.unfinishedBytes);
}

/** Its offset counts unpacked bytes, which have to be unpacked again to be skipped. */
function* readPacked({ descriptor, stat, account, lines, begin, learn }: Source): Generator<Stretch> {
  const proof = digestOf(`${stat.ino}:${stat.size}:${stat.mtimeMs}`);
  begin(account.place.proof === proof);
  const { offset: from } = account.place;
  let at = 0;
  function take(bytes: Buffer) {
    lines.add(bytes.subarray(Math.max(0, from - at)));
    at += bytes.length;
  }
  for (const _ of pourUnpacked(descriptor, stat.size, take))
    yield account.stretchTo({ offset: Math.max(from, at - lines.unfinishedBytes), proof });
  learn(lines.unfinished());
  yield account.stretchTo({ offset: at, proof });
}

function* readWhole({ descriptor, stat, account, begin, learn }: Source): Generator<Stretch> {
  if (stat.size > LONGEST_LINE_BYTES)
    throw new Error(`It is one value of over ${formatBytes(LONGEST_LINE_BYTES)}.`);
  begin(false);
  if (!learn(readFileSync(descriptor))) throw new Error("It is torn, or holds too many values.");
  yield account.stretchTo({ offset: stat.size, proof: "" });
}

/** What has been appended to a transcript since its bookmark, or all of it if it has changed in any other way. */
export function* readFile(archive: FileArchive, store: KnownStore, transcript: Unread): Generator<Stretch> {
  const { directory, name, bookmark, modifiedAt } = transcript;
  const account = new Account(bookmark, modifiedAt, archive.needsReply);

  function begin(stillHolds: boolean): void {
    if (bookmark && !stillHolds) account.beginAnew();
    const { folderFile } = archive;
    const folder =
      folderFile && unlessMissing(() => readFileSync(join(store.folder, directory, folderFile), "utf8"));
    const conversation = archive.transcripts.exec(join(directory, name))?.groups?.id;
    const isArchived = archive.archivedStore?.test(store.folder) ?? false;
    account.learn([{ kind: "about", conversation, folder: folder?.trim(), isArchived }]);
  }
  function learn(json: Buffer): boolean {
    const value = json.length > 0 && !hasTooManyValues(json) ? parseJson(json.toString()) : null;
    if (value !== null) account.learn(archive.notesOf(value));
    return value !== null;
  }
  /** An agent that goes on after a crash may write its next record straight behind the torn one. */
  function learnEnd(line: Buffer): void {
    for (let [at, tries] = [line.indexOf('{"', 1), 0]; at > 0 && tries < MOST_RECORD_STARTS; tries++)
      at = learn(line.subarray(at)) ? -1 : line.indexOf('{"', at + 1);
  }
  const lines = new Lines(
    (line) => archive.noise?.test(line.toString("latin1", 0, NOISE_BYTES)) || learn(line) || learnEnd(line),
  );

  const descriptor = unlessMissing(() => openSync(join(store.folder, directory, name), "r"));
  if (descriptor === null) return;
  try {
    const read = name.endsWith(".zst") ? readPacked : name.endsWith(".json") ? readWhole : readPlain;
    yield* read({ descriptor, stat: fstatSync(descriptor), account, lines, begin, learn });
  } finally {
    closeSync(descriptor);
  }
}
