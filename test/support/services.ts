import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Sandbox, until } from "./sandbox.ts";

/** Perl, so that it costs little. It keeps every client, and runs a line that one sends. */
const DAEMON = `use IO::Socket; use IO::Select; ($name, $family) = @ARGV;
$listener = $family eq "tcp" ? IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 5) : IO::Socket::UNIX->new(Local => "$name.sock", Listen => 5);
open F, ">$name.address"; print F $family eq "tcp" ? $listener->sockport : "$name.sock"; close F;
open F, ">$name"; print F $$; close F;
$sockets = IO::Select->new($listener);
while (1) { for $socket ($sockets->can_read) {
  if ($socket == $listener) { $sockets->add($listener->accept); open F, ">>$name.accepted"; print F "."; close F; next }
  $line = <$socket>; defined $line or $sockets->remove($socket), close $socket, next;
  fork or exec $line;
} }`;

const CLIENT = `use IO::Socket; ($name, $line) = @ARGV; open F, "$name.address"; $address = <F>;
$socket = $address =~ /^\\d+$/ ? IO::Socket::INET->new("127.0.0.1:$address") : IO::Socket::UNIX->new($address);
$line ? print $socket "$line\\n" : sleep 3600;`;

/** A command that makes a daemon of a name which Moorage cannot know. It writes its pid to a file of that name. */
export const daemonCommand = (box: Sandbox, name: string, family: "unix" | "tcp") =>
  `setsid -f ${box.write(`bin/${name}`, `#!/usr/bin/env perl\n${DAEMON}`, 0o755)} ${name} ${family} </dev/null >/dev/null 2>&1`;

/** A command that stays connected to that daemon, or with a line has it run that and leaves. */
export const clientCommand = (box: Sandbox, name: string, line = "") =>
  `perl ${box.write(`${name}-client.pl`, CLIENT)} ${name} ${line}`;

export function accepted(box: Sandbox, name: string, count = 1) {
  const path = join(box.home, `${name}.accepted`);
  return until(() => existsSync(path) && readFileSync(path, "utf8").length >= count);
}
