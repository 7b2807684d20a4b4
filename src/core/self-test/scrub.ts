const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** What lies below these is the system's, and tells nothing of its user. */
const SYSTEM_PATH = /^\/(proc|sys|dev|bin|sbin|usr\/s?bin|usr\/lib\w*|lib\w*)(\/|$)/;
const PATH = /(?<![\w>/])~?\/[^\s"'`,;:()]+/gu;
const LOGIN = /[^\s"'(<]+@[^\s"'),>]+/gu;
const ADDRESS = /(?<![\d.])\d{1,3}(\.\d{1,3}){3}(?![\d-]|\.\d)|(?<![\w:])[\da-f]*(:[\da-f]*){2,7}(?![\w:])/gi;

export type Private = { folders: string[]; homes: string[]; names: string[] };

/** Takes out of a text what would tell who ran the test, and where. A failure may quote any program. */
export function scrub(text: string, { folders, homes, names }: Private): string {
  const anyOf = (words: string[]) =>
    words
      .filter((word) => word && word !== "/")
      .sort((a, b) => b.length - a.length)
      .map(escaped)
      .join("|") || "(?!)";
  return text
    .replace(new RegExp(anyOf(folders), "g"), "<test folder>")
    .replace(new RegExp(`(?<![\\w>])(${anyOf(homes)})(?![\\w-])[^\\s"',;:()]*`, "g"), "<path>")
    .replace(PATH, (path) => (SYSTEM_PATH.test(path) ? path : "<path>"))
    .replace(LOGIN, "<login>")
    .replace(ADDRESS, "<address>")
    .replace(new RegExp(`(?<![\\p{L}\\w])(${anyOf(names)})(?![\\p{L}\\w])`, "giu"), "<name>");
}

const SSH_CAUSES =
  /Permission denied|Host key verification failed|Connection (refused|timed out|closed|reset)|Could not resolve hostname|No route to host|Too many authentication failures|did not answer|was cancelled|must be one word|is empty|ssh could not run|ssh is not installed/;

/** Before a login nothing is known of the names there, and a banner may say anything, so only a known cause is kept. */
export function whyUnreached(reason: string): string {
  const cause = SSH_CAUSES.exec(reason)?.[0];
  return `The machine could not be reached${cause ? ` (${cause})` : ""}.`;
}
