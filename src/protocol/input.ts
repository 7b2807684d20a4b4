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
const HAS_WHEEL = new RegExp(`${ESC}\\[<6[45];`);
const DEVICE_REPLY = new RegExp(`^${ESC}\\[[?>][\\d;]*c$`);

/** It tells tmux nothing that it needs, and one that comes more than a second after the attach is taken for keys. */
export const isDeviceReply = (data: string): boolean => DEVICE_REPLY.test(data);

/** What a terminal sent: keys and pastes are typed, while its reports and automatic replies are not. */
export const classifyInput = (data: string) => ({
  typed: !data.includes(ESC) || data.replace(AUTOMATIC, "") !== "",
  mouse: HAS_MOUSE.test(data),
  wheel: HAS_WHEEL.test(data),
  focused: data === `${ESC}[I`,
  blurred: data === `${ESC}[O`,
});
