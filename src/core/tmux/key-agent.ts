import type { Socket } from "../../protocol/names.ts";

/**
 * A login's ssh-agent socket goes with that login, and a terminal's variables cannot be changed. So terminals
 * are given a link that is pointed at each new one. It lies beside tmux's folder, which is the machine's own
 * even where the home is shared or read-only. Each of tmux's sockets has one, so a visitor's agent never replaces
 * that of the machine's own terminals.
 */
export const keyAgentPath = (tmuxFolder: string, socket: string): string => `${tmuxFolder}-moorage/${socket}`;

/** Anybody could make that folder first, and so be asked to sign. */
const IS_OURS = `[ -O "\${moorage_keys%/*}" ] && [ ! -L "\${moorage_keys%/*}" ]`;

/**
 * Defines `offer_keys`, which points the link at this login's agent, if it has one. It goes to the socket itself,
 * since many a profile keeps a link of its own, and will point that at ours.
 */
export const offerKeys = (
  socket: Socket,
): string => `moorage_keys=${keyAgentPath("${TMUX_TMPDIR:-/tmp}/tmux-$(id -u)", socket)}
offer_keys() {
  [ -S "$SSH_AUTH_SOCK" ] && [ ! "$SSH_AUTH_SOCK" -ef "$moorage_keys" ] || return 0
  mkdir -m 700 "\${moorage_keys%/*}"
  ${IS_OURS} && ln -s "$(readlink -f "$SSH_AUTH_SOCK" || readlink "$SSH_AUTH_SOCK" || echo "$SSH_AUTH_SOCK")" "$moorage_keys.$$" && mv -f "$moorage_keys.$$" "$moorage_keys"
} 2>/dev/null`;

/** For a pane, around the code that gives it its environment. An agent that the user chose for it stays. */
export const withStableKeys = (environment: string): string => `moorage_keys=\${TMUX%,*,*}
moorage_keys=${keyAgentPath("${moorage_keys%/*}", "${moorage_keys##*/}")}
if [ -S "$moorage_keys" ] && ${IS_OURS}; then
  export SSH_AUTH_SOCK="$moorage_keys"
  "$moorage_tmux" set-environment -t "$TMUX_PANE" SSH_AUTH_SOCK "$moorage_keys"
else moorage_keys=; fi
${environment}
[ ! "\${SSH_AUTH_SOCK-}" -ef "$moorage_keys" ] || SSH_AUTH_SOCK=$moorage_keys`;
