import { Unicode11Addon } from "@xterm/addon-unicode11";
import type { IUnicodeVersionProvider, Terminal } from "@xterm/xterm";
import { EmojiJoining } from "../../../protocol/terminals.ts";

const [JOINER, EMOJI_SELECTOR] = [0x200d, 0xfe0f];
const WIDE_EMOJI = /(?!\p{Regional_Indicator})\p{Emoji_Presentation}/u;
const isSkinTone = (code: number) => code >= 0x1f3fb && code <= 0x1f3ff;

/** As xterm packs what it knows of a character. */
const pack = (isJoiner: boolean, width: number, joins: boolean) =>
  (Number(isJoiner) << 3) | (width << 1) | Number(joins);

function provider(older: IUnicodeVersionProvider, joining: EmojiJoining): IUnicodeVersionProvider {
  // The page's own Unicode tables know the emoji that are newer than xterm's.
  const wcwidth = (code: number) =>
    code >= 0x1f000 && WIDE_EMOJI.test(String.fromCodePoint(code)) ? 2 : older.wcwidth(code);
  return {
    version: joining,
    wcwidth,
    charProperties(code, before) {
      const [width, widthBefore, isAfterJoiner] = [wcwidth(code), (before >> 1) & 3, before >> 3 === 1];
      const joins =
        width === 0 ||
        (isAfterJoiner && joining !== "none" && code > 0x7f) ||
        (joining === "all" && isSkinTone(code) && widthBefore === 2);
      if (!joins || widthBefore === 0) return pack(false, width, false);
      return pack(code === JOINER, joining === "all" && code === EMOJI_SELECTOR ? 2 : widthBefore, true);
    },
  };
}

/** Registers a way to count cells for each kind of tmux, under that kind's name. */
export function countCellsAsTmux(terminal: Terminal): void {
  const register = (older: IUnicodeVersionProvider) => {
    for (const joining of EmojiJoining.options) terminal.unicode.register(provider(older, joining));
  };
  new Unicode11Addon().activate({ unicode: { register } } as Terminal);
  terminal.unicode.activeVersion = "all" satisfies EmojiJoining;
}
