import { z } from "zod";

/** Something to tell the user once. It stays until it is dismissed, in any window, or stops being true. */
export const Notice = z.object({ id: z.string(), title: z.string(), text: z.string() });
export type Notice = z.infer<typeof Notice>;
