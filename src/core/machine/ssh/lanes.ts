/** How many shells each kind of work has, so that nothing slow ever stands before a sweep or a kill. */
export const LANES = { sweep: 1, watch: 1, command: 2 };
export type Lane = keyof typeof LANES;

export const SHELL_CHANNELS = Object.values(LANES).reduce((sum, count) => sum + count);
