import { onMac } from "../../ui/platform.ts";
import { copy } from "./clipboard.ts";
import type { Surface } from "./surface.ts";

/** What agent CLIs take for a new line that does not submit. */
const NEW_LINE = "\x1b\r";

function meaningOf(event: KeyboardEvent): "copy" | "paste" | "new-line" | null {
  const { key, ctrlKey, shiftKey, altKey, metaKey } = event;
  if (altKey || event.isComposing) return null;

  const onlyShift = shiftKey && !ctrlKey && !metaKey;
  if (onlyShift && key === "Enter") return "new-line";
  if (onlyShift && key === "Insert") return "paste";

  if (!(onMac ? metaKey && !ctrlKey : ctrlKey && shiftKey)) return null;
  // On a layout without Latin letters, the key's place decides.
  const letter = /^[a-z]$/i.test(key) ? `Key${key.toUpperCase()}` : event.code;
  if (letter === "KeyC") return "copy";
  return letter === "KeyV" ? "paste" : null;
}

export function handleKeys({ scope, terminal }: Surface): void {
  terminal.attachCustomKeyEventHandler((event) => {
    const meaning = meaningOf(event);
    if (meaning === null) return true;
    // Left alone, the browser turns a paste key into a paste event, which needs no permission.
    if (meaning === "paste" || event.type !== "keydown") return false;

    event.preventDefault();
    if (meaning === "new-line") terminal.input(NEW_LINE);
    else if (terminal.hasSelection()) void copy(scope, terminal.getSelection());
    return false;
  });
}
