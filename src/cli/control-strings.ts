const ESC = "\x1b";
/** After ESC, these begin a title, a copy, a file transfer and the like. */
const OPENERS = "]PX^_k";
const CLOSERS = "\x07\x18\x1a\x9c";
const isC1 = (sign: string) => sign >= "\x80" && sign <= "\x9f";

/**
 * Returns a filter for another machine's output that leaves it only drawing. A terminal obeys control strings, and some
 * of those write the clipboard, read it, or save a file. An ESC is passed on only with the sign that shows what it begins.
 */
export function withoutControlStrings(): (data: string) => string {
  let state: "text" | "escape" | "string" = "text";
  return (data) => {
    let kept = "";
    for (const sign of data) {
      if (sign === ESC) state = "escape";
      else if (state === "string") state = CLOSERS.includes(sign) ? "text" : "string";
      else if (state === "text") kept += isC1(sign) ? "" : sign;
      else if (OPENERS.includes(sign)) state = "string";
      else {
        if (sign >= " " && sign <= "~" && sign !== "\\") kept += ESC + sign;
        state = "text";
      }
    }
    return kept;
  };
}
