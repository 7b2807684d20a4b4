import { quote } from "../support/programs.ts";
import { RUN_VARIABLE } from "./stamp.ts";

/** These tell of one terminal, so a restored environment takes them from the pane that it is restored in. */
const OF_THE_PANE = `TMUX TMUX_PANE ${RUN_VARIABLE} TERM_PROGRAM TERM_PROGRAM_VERSION GPG_TTY SSH_TTY COLUMNS LINES PWD`;
/** These describe a terminal app or a multiplexer, and would mislead an agent that has moved from there into a pane. */
export const OF_ANOTHER_TERMINAL = [
  "TERM|TERMCAP|TERMINFO|TERM_SESSION_ID|TERM_FEATURES|TERMINAL_EMULATOR|LC_TERMINAL|LC_TERMINAL_VERSION|WINDOWID|STY|WINDOW",
  "(ZELLIJ|ITERM_|KITTY_|WEZTERM_|GHOSTTY_|ALACRITTY_|KONSOLE_|GNOME_TERMINAL_|VTE_|XTERM_)[A-Z_]*",
].join("|");
/** These name what a login makes, which a logout or a reboot may have removed. */
const OF_THE_LOGIN = "SSH_AUTH_SOCK XAUTHORITY TMPDIR XDG_RUNTIME_DIR";

/** A value with line breaks adds names that are not set, which does no harm. */
const EXPORTED_NAMES = String.raw`$(env | LC_ALL=C sed -n 's/^\([A-Za-z_][A-Za-z0-9_]*\)=.*/\1/p')`;

/** Shell code that sets these variables. A shell cannot hold one whose name is no identifier. */
export const exportsOf = (variables: Record<string, string>): string =>
  Object.entries(variables)
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map((pair) => `command export ${quote(pair.join("="))} 2>/dev/null\n`)
    .join("");

/** Defines `moorage_become EXPORTS`, after which those are the shell's whole environment. */
export const BECOME = `moorage_become() {
  for moorage_name in TERM ${OF_THE_PANE} ${OF_THE_LOGIN}; do eval "moorage_had_$moorage_name=\\\${$moorage_name-}"; done
  for moorage_name in ${EXPORTED_NAMES}; do command unset "$moorage_name"; done 2>/dev/null
  eval "$1"
  for moorage_name in ${OF_THE_PANE}; do moorage_renew; done
  moorage_name=TERM; [ "\${TERM-}" ] || moorage_renew
  for moorage_name in ${OF_THE_LOGIN}; do
    eval "moorage_value=\\\${$moorage_name-} moorage_had=\\$moorage_had_$moorage_name"
    [ -z "$moorage_value" ] || [ -e "$moorage_value" ] || [ -z "$moorage_had" ] || moorage_renew
  done
}
moorage_renew() {
  eval "moorage_had=\\$moorage_had_$moorage_name"
  if [ "$moorage_had" ]; then export "$moorage_name=$moorage_had"; else unset "$moorage_name"; fi
}`;

/** What a login needs before its shell has run. The server outlives whoever started it, so it gets nothing else. */
const OF_ANY_LOGIN = [
  "HOME|USER|LOGNAME|SHELL|ZDOTDIR|PATH|LD_LIBRARY_PATH|TZ|TMPDIR|TMUX_TMPDIR|TERM|TERMINFO*|LANG|LANGUAGE|LC_*",
  "XDG_*|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|SSH_*|WSL*|__CF_USER_TEXT_ENCODING",
].join("|");

export const FORGET_THE_CALLER = `for name in ${EXPORTED_NAMES}; do
  case $name in ${OF_ANY_LOGIN}) ;; *) command unset "$name";; esac
done 2>/dev/null`;
