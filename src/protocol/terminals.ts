import { z } from "zod";

export const Scheme = z.enum(["light", "dark"]);
export type Scheme = z.infer<typeof Scheme>;

/**
 * Which emoji sequences a tmux server puts in one cell: none, those with a zero-width joiner, or also those with a
 * skin tone or an emoji selector. A terminal that counted otherwise would shift the rest of the line.
 */
export const EmojiJoining = z.enum(["none", "joiner", "all"]);
export type EmojiJoining = z.infer<typeof EmojiJoining>;

const Place = z.int().nonnegative();

/** A pane that can be seen, in cells of its window. */
export const ShownPane = z.object({
  id: z.string().regex(/^%\d+$/),
  left: Place,
  top: Place,
  width: Place,
  height: Place,
  isActive: z.boolean(),
  /** Its program has asked for the mouse, or another client has it in one of tmux's modes. */
  takesMouse: z.boolean(),
  /** Its program has taken over the whole screen, as a pager does. */
  isFullScreen: z.boolean(),
  historyLines: Place,
});
export type ShownPane = z.infer<typeof ShownPane>;
