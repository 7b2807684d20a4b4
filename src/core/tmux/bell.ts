/**
 * tmux writes a small file beside its socket when a title or a mailbox changes. Looking at that file costs
 * nothing, while asking tmux every second would cost more than all else that an idle supervisor does.
 */
export const bellPath = (socketPath: string): string => `${socketPath}.bell`;

export const RING_BELL = `set-buffer -b moorage-bell . ; save-buffer -b moorage-bell '${bellPath("#{socket_path}")}' ; delete-buffer -b moorage-bell`;
