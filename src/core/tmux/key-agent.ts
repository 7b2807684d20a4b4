/**
 * A login's ssh-agent socket goes with that login, and a terminal's variables cannot be changed. So terminals
 * are given a link that is pointed at each new one. It lies beside tmux's folder, which is the machine's own
 * even where the home is shared or read-only.
 */
export const keyAgentPath = (tmuxFolder: string): string => `${tmuxFolder}-moorage/ssh-agent`;

/** Anybody could make that folder first, and so be asked to sign. */
const IS_OURS = `[ -O "\${moorage_keys%/*}" ] && [ ! -L "\${moorage_keys%/*}" ]`;

/** Defines `offer_keys`, which points the link at this login's agent, if it has one. */
export const OFFER_KEYS = `moorage_keys=${keyAgentPath("${TMUX_TMPDIR:-/tmp}/tmux-$(id -u)")}
offer_keys() {
  [ -S "$SSH_AUTH_SOCK" ] && [ ! "$SSH_AUTH_SOCK" -ef "$moorage_keys" ] || return 0
  mkdir -m 700 "\${moorage_keys%/*}"
  ${IS_OURS} && ln -s "$SSH_AUTH_SOCK" "$moorage_keys.$$" && mv -f "$moorage_keys.$$" "$moorage_keys"
} 2>/dev/null`;

/** For a pane, around the code that gives it its environment. An agent that the user chose for it stays. */
export const withStableKeys = (environment: string): string => `moorage_keys=${keyAgentPath("${TMUX%/*}")}
if [ -S "$moorage_keys" ] && ${IS_OURS}; then
  export SSH_AUTH_SOCK="$moorage_keys"
  "$moorage_tmux" set-environment -t "$TMUX_PANE" SSH_AUTH_SOCK "$moorage_keys"
else moorage_keys=; fi
${environment}
[ ! "\${SSH_AUTH_SOCK-}" -ef "$moorage_keys" ] || SSH_AUTH_SOCK=$moorage_keys`;
