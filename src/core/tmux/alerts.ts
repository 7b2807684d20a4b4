import { quote } from "../support/programs.ts";
import type { TmuxCommand } from "./command.ts";
import { bellPath, RING_BELL } from "./options.ts";
import type { Alert } from "./session.ts";
import type { TmuxVersion } from "./version.ts";

/** A session's latest call for attention: its time in seconds, a colon, and its text in hex. */
const ALERT = "@moorage-alert";
export const ALERT_FORMAT = `#{${ALERT}}`;

/**
 * tmux drops OSC 9 and OSC 777, and tells nobody, so this reads a copy of a pane's output for them. OSC 9 with a
 * number is a progress report. It tells of one in a second at most, and then of the newest. tmux expands the text, which therefore has neither a percent sign nor a hash.
 */
const READER = String.raw`
$0 = "moorage-alerts"; ($socket, $bell, $pane) = @ARGV; binmode STDIN;
while (1) {
  if (!defined $text || select $ready = "\1", undef, undef, 0.2) { sysread STDIN, $seen, 65536, length $seen or last }
  $text = $1 while $seen =~ /\e\](?:9;(?!\d+[;\a\e])|777;notify;)([^\a\e]{0,2000})[\a\e]/g;
  $from = rindex $seen, "\e";
  $seen = $from < 0 || $from < length($seen) - 2020 || index($seen, "\a", $from) >= 0 ? "" : substr $seen, $from;
  next if !defined $text || $last == time;
  $last = time;
  system "tmux", "-S", $socket, "set-option", "-t", $pane, "${ALERT.replace("@", "\\@")}", "$last:" . unpack "H600", $text;
  open BELL, ">", $bell and print BELL "." and close BELL;
  undef $text;
}`.replace(/\n */g, " ");

const READ_OUTPUT = `exec perl -e ${quote(READER)} #{q:socket_path} ${bellPath("#{q:socket_path}")} #{pane_id}`;

/** A pane has one pipe, and one that its user has opened stays. */
const unlessPiped = (...target: string[]): TmuxCommand => [
  ...["if-shell", "-F", ...target, "#{?pane_pipe,,#{?pane_dead,,1}}"],
  quote("pipe-pane", ...target, READ_OUTPUT),
];

/** Setting an option redraws every client, so a program that keeps ringing sets it only once in a second. */
const noteBell = (version: TmuxVersion) =>
  quote(
    ...["if-shell", "-F", `#{m:#{window_activity}:*,${ALERT_FORMAT}}`, ""],
    [`set-option -F ${ALERT} '#{window_activity}:'`, ...(version.atLeast(3, 2) ? [RING_BELL] : [])].join(
      " ; ",
    ),
  );

/** For a session's current pane, and for those that are added later. Their hook is the first, since tmux reads a pane while another waits. */
export const alertCommands = (target: string, version: TmuxVersion): TmuxCommand[] => [
  ["set-hook", "-t", target, "alert-bell", noteBell(version)],
  ...["after-split-window[0]", "after-new-window[0]"].map((hook) => [
    "set-hook",
    "-t",
    target,
    hook,
    quote(...unlessPiped()),
  ]),
  unlessPiped("-t", target),
];

export function parseAlert(note: string): Alert | null {
  const hex = /^\d{1,12}:([\da-f]{0,600})$/.exec(note)?.[1];
  if (hex === undefined) return null;
  // OSC 777 has a semicolon between its title and its text.
  const text = Buffer.from(hex, "hex")
    .toString()
    .replace(/[\p{Cc}\p{Bidi_Control}\ufffd]/gu, " ")
    .replace(/;\s*(?=\S)/, ": ");
  return { id: note, text: text.replace(/[\s;]+$/, "").trim() || null };
}
