/** The tmux sockets that hold sessions: started on the machine itself, and started over SSH. */
export const SOCKETS = ["node-terminal", "nodeterm-rmt"] as const;

/** The id of the machine that the supervisor runs on. */
export const LOCAL = "local";

/** Where our own sessions start on that machine. */
export const usualSocketOn = (machine: string) => (machine === LOCAL ? "node-terminal" : "nodeterm-rmt");

/** Ends the reason why a key that is held to `moorage relay` cannot carry an SSH project. */
export const ONLY_A_RELAY = "It can be opened only as a relay.";
