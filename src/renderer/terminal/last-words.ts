const DEAD_PANE_NOTICE = /^.*Pane is dead \(.*$/m;

/** tmux writes a notice on a dead pane's bottom row, which would push its real last lines out of sight. */
export const lastWords = (screen: string): string => screen.replace(DEAD_PANE_NOTICE, "").trimEnd();
