import { matcherOf } from "../../../../protocol/find.ts";
import { COLOURS_AND_LINKS } from "../screen-text.ts";

const RESET = "\x1b[0m";
/** Black on yellow, and on orange for the match that is shown. */
const MARKS = { other: "\x1b[38;2;0;0;0;48;2;255;226;122m", shown: "\x1b[38;2;0;0;0;48;2;255;150;50m" };
export const SHOWN_MARK_RGB = 0xff9632;
/** So many lines in a row are taken to be the same place. */
const LANDMARK_LINES = 8;

export type Match = { line: number; index: number };
export type Marking = { text: string; shown: Match };

/** A pane's scrollback and screen as they were at one moment. A line is whole, however many rows it takes. */
export class HistoryText {
  readonly #lines: string[];

  constructor(text: string) {
    this.#lines = text.split("\n");
  }

  get length(): number {
    return this.#lines.length;
  }

  /** The newest first. */
  matches(text: string): Match[] {
    const [matcher, found] = [matcherOf(text), [] as Match[]];
    for (let line = 0; line < this.length; line++) {
      const plain = this.#plain(line);
      for (let match = matcher.exec(plain); match; match = matcher.exec(plain))
        found.push({ line, index: match.index });
    }
    return found.reverse();
  }

  /** As a terminal draws those lines. One with a match gives up its own colours. */
  drawn(from: number, to: number, marking: Marking | null): string {
    const matcher = marking && matcherOf(marking.text);
    const draw = (coloured: string, offset: number) => {
      if (!matcher) return coloured;
      const plain = this.#plain(from + offset);
      const isShown = (index: number) =>
        marking.shown.line === from + offset && marking.shown.index === index;
      const marked = plain.replace(
        matcher,
        (match, index) => MARKS[isShown(index) ? "shown" : "other"] + match + RESET,
      );
      // Colours run on from line to line.
      return marked === plain
        ? coloured
        : RESET + marked + (coloured.match(COLOURS_AND_LINKS) ?? []).join("");
    };
    return this.#lines.slice(from, to).map(draw).join("\r\n");
  }

  /** By how much a line of an earlier text lies further down in this one. Null if it is not in it. */
  shiftFrom(earlier: HistoryText, line: number): number | null {
    const first = Math.max(0, line - LANDMARK_LINES);
    const landmark = Array.from({ length: Math.min(LANDMARK_LINES, earlier.length) }, (_, each) =>
      earlier.#plain(first + each),
    );
    // Output since then has moved it away from the end.
    const unmoved = this.length - earlier.length + first;
    for (let at = unmoved; at >= 0; at--)
      if (landmark.every((text, each) => text === this.#plain(at + each))) return at - first;
    return null;
  }

  #plain(line: number): string {
    return (this.#lines[line] ?? "").replace(COLOURS_AND_LINKS, "");
  }
}
