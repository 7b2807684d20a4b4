import { indexBy } from "../../../protocol/collections.ts";
import type { OpenSocket } from "../machine.ts";
import type { Argv } from "./tools.ts";

/** It lists all their files: with `-a`, `-U` and `-i` together would select nothing. */
export const socketsArgv = (pids: number[]): Argv => [
  "lsof",
  "-nP",
  "-w",
  "-F",
  "pftPdn",
  "-p",
  pids.join(","),
];

type Listed = { pid: number; isUnix: boolean; address: string; name: string };

function listedIn(text: string): Listed[] {
  return text.split(/^p/m).flatMap((process) =>
    process
      .split(/^f/m)
      .slice(1)
      .flatMap((file) => {
        const field = (letter: string) => new RegExp(`\\n${letter}(.*)`).exec(file)?.[1] ?? "";
        const pid = Number.parseInt(process, 10);
        const isUnix = field("t") === "unix";
        return isUnix || field("P") === "TCP" ? { pid, isUnix, address: field("d"), name: field("n") } : [];
      }),
  );
}

/**
 * A unix client is named `->` and the address of the socket that accepted it. That one has the path of the
 * listener, which is the first to have it.
 */
export function parseSockets(text: string): OpenSocket[] {
  const listed = listedIn(text);
  const portsOf = ({ name }: Listed) => name.split("->").map((end) => end.slice(end.lastIndexOf(":") + 1));
  const listened = new Set(
    listed.flatMap((each) => (each.isUnix || each.name.includes("->") ? [] : portsOf(each))),
  );
  const listeners = indexBy(listed.toReversed(), ({ name }) => name);

  return listed.map((each): OpenSocket => {
    const { pid, isUnix, address: id, name } = each;
    if (isUnix && name.startsWith("->"))
      return { pid, family: "unix", role: "other", id, peer: name.slice(2) };
    if (isUnix) {
      const role = listeners.get(name)?.address === id ? "listening" : "accepted";
      return { pid, family: "unix", role, id, peer: null };
    }
    const [port = "", farPort] = portsOf(each);
    const role = farPort ? (listened.has(port) ? "accepted" : "other") : "listening";
    return { pid, family: "tcp", role, id: `${port}>${farPort}`, peer: `${farPort}>${port}` };
  });
}
