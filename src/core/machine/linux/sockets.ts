import type { OpenSocket } from "../machine.ts";

type End = Omit<OpenSocket, "pid">;

/** `/proc` does not say which two unix sockets are connected. */
export const UNIX_PEERS_ARGV = ["ss", "-x", "-n"];

const TCP_LINE = /^ *\d+: \w+:([\dA-F]{4}) \w+:([\dA-F]{4}) (0A|01)(?: +\S+){5} +(\d+)/gm;
const UNIX_LINE = /^\S+ \S+ \S+ (\w{8}) \S+ (\w\w) +(\d+)( .)?/gm;
const PEERS_LINE = / (\d+) +\S+ (\d+) *$/gm;
const ACCEPTS_CONNECTIONS = "00010000";
const CONNECTED = "03";

export const inodesOf = (openFiles: string[]): string[] =>
  openFiles.flatMap((file) => /^socket:\[(\d+)\]$/.exec(file)?.[1] ?? []);

/** By inode. Ports alone name an end, since one of IPv4 may be connected to one of IPv6. */
function tcpEnds(text: string): [string, End][] {
  const lines = [...text.matchAll(TCP_LINE)];
  const listened = new Set(lines.flatMap(([, port, , state]) => (state === "0A" ? port : [])));
  return lines.map(([, port, farPort, state, inode = ""]) => {
    const role = state === "0A" ? "listening" : listened.has(port) ? "accepted" : "other";
    return [inode, { family: "tcp", role, id: `${port}>${farPort}`, peer: `${farPort}>${port}` }];
  });
}

/** By inode. An accepted socket has the name of the one that listens. */
function unixEnds(text: string, peersText: string): [string, End][] {
  const peers = new Map([...peersText.matchAll(PEERS_LINE)].map(([, inode, peer]) => [inode, peer]));
  return [...text.matchAll(UNIX_LINE)].map(([, flags, state, id = "", name]) => {
    // The peer is 0 once the client has gone.
    const peer = (Number(peers.get(id)) && peers.get(id)) || null;
    const isServing = flags === ACCEPTS_CONNECTIONS || (name && state === CONNECTED);
    return [id, { family: "unix", role: isServing ? (peer ? "accepted" : "listening") : "other", id, peer }];
  });
}

/** From each process's inodes, the tables in `/proc/net`, and what `ss` printed if it could run. */
export function socketsOf(
  inodes: [pid: number, inodes: string[]][],
  tables: Record<"tcp" | "unix" | "peers", string>,
): OpenSocket[] {
  const ends = new Map([...tcpEnds(tables.tcp), ...unixEnds(tables.unix, tables.peers)]);
  return inodes.flatMap(([pid, own]) =>
    own.flatMap((inode) => {
      const end = ends.get(inode);
      return end ? { pid, ...end } : [];
    }),
  );
}
