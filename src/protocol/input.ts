const ESC = "\x1b";
const BEL = "\x07";

const MOUSE = `${ESC}\\[<\\d+;\\d+;\\d+[Mm]`;
const AUTOMATIC = new RegExp(
  [
    MOUSE,
    `${ESC}\\[[IO]`,
    // Answers about the device, the cursor, a mode or the window.
    `${ESC}\\[[?>][\\d;]*(?:c|n|\\$y)|${ESC}\\[\\d+;\\d+R|${ESC}\\[[\\d;]+[nt]`,
    // Answers about a colour or the terminal's version.
    `${ESC}[\\]P][^${ESC}${BEL}]+(?:${BEL}|${ESC}\\\\)`,
  ].join("|"),
  "g",
);
const HAS_MOUSE = new RegExp(MOUSE);

/** What a terminal sent: keys and pastes are typed, while its reports and automatic replies are not. */
export const classifyInput = (data: string) => ({
  typed: !data.includes(ESC) || data.replace(AUTOMATIC, "") !== "",
  mouse: HAS_MOUSE.test(data),
  blurred: data === `${ESC}[O`,
});
