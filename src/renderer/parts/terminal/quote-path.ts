const inOctal = (character: string) =>
  [...new TextEncoder().encode(character)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");

/** One word for a shell. A control character would act as a key even within quotes, so it is spelled out. */
export function quotePath(path: string): string {
  if (/^[\w@%+=:,./-]+$/.test(path)) return path;
  if (/\p{Cc}/u.test(path)) return `$'${path.replace(/[\p{Cc}'\\]/gu, inOctal)}'`;
  return `'${path.replaceAll("'", `'\\''`)}'`;
}
