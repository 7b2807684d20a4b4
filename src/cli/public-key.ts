import { createHash } from "node:crypto";

export type PublicKey = { type: string; blob: string; comment: string; fingerprint: string };

const LINE = /^((?:ssh|ecdsa|sk)-\S+)\s+([A-Za-z0-9+/]+=*)(?:\s+(.*))?$/;

/** A key is a run of fields, each after its length, of which the first names its type. Null if it is cut short. */
function typeIn(bytes: Buffer): string | null {
  const fields: Buffer[] = [];
  let at = 0;
  while (at + 4 <= bytes.length) {
    const end = at + 4 + bytes.readUInt32BE(at);
    fields.push(bytes.subarray(at + 4, end));
    at = end;
  }
  return at === bytes.length && fields.length > 1 ? String(fields[0]) : null;
}

/** The one key in the text of a `.pub` file. An error never repeats the text, which may be a secret. */
export function parsePublicKey(text: string, file: string): PublicKey {
  if (/PRIVATE KEY|^PuTTY-User-Key/.test(text))
    throw new Error(
      `${file} is a private key, which its owner must keep. Ask for the file that ends in .pub.`,
    );
  if (text.includes("BEGIN SSH2 PUBLIC KEY"))
    throw new Error(`${file} is not in OpenSSH's format. "ssh-keygen -i -f FILE" converts it.`);
  const lines = text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"));
  if (lines.filter((line) => LINE.test(line)).length > 1)
    throw new Error(`${file} holds several keys. Share with one at a time.`);
  const [, type = "", blob = "", comment = ""] = (lines.length === 1 && LINE.exec(lines[0] ?? "")) || [];
  if (type.includes("-cert-"))
    throw new Error(`${file} is a certificate. Ask for the public key that it was made from.`);
  const bytes = Buffer.from(blob, "base64");
  if (typeIn(bytes) !== type)
    throw new Error(`${file} is not a public key, which is one whole line such as "ssh-ed25519 AAAA… name".`);
  const digest = createHash("sha256").update(bytes).digest("base64").replace(/=+$/, "");
  return { type, blob, comment: comment.replace(/\p{Cc}/gu, " "), fingerprint: `SHA256:${digest}` };
}
