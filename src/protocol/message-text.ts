export const NEEDS_SUPERVISOR = 'Open Moorage, or start "moorage daemon".';

/**
 * A text as it is pasted, and empty if there is nothing to send. A control character would be a key, and
 * could end the paste early, so that the rest is typed.
 */
export function pasteOf(text: string): string {
  const plain = text
    .replace(/^\ufeff/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]/gu, "");
  return plain.trim() ? plain.replace(/(?<!\n)\n+$/, "") : "";
}

/** The same, for a text that must not be empty. */
export function promptOf(text: string): string {
  const paste = pasteOf(text);
  if (!paste) throw new Error("There is nothing to send.");
  return paste;
}

/** These begin and end the reason of a start or a wake that was refused for want of room. */
export const NO_ROOM = "There is no room for it.";
export const MAY_BE_FORCED = "Pass --force to go ahead anyway.";

export const NO_DAEMON = "Moorage is installed there, but is not running.";

export const ONLY_WATCHING = "This Moorage was shared to be watched, and a viewer cannot do that.";
