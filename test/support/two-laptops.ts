import { Sandbox } from "./sandbox.ts";
import { addHost, type Remote } from "./sshd.ts";

/** Another computer, which shares nothing with the first but its way to that machine. */
export function secondLaptop(first: Sandbox, { alias, wire, key }: Remote): Sandbox {
  const second = new Sandbox();
  first.onDispose(() => second.dispose());
  addHost(second, alias, wire.port, key, "StrictHostKeyChecking accept-new");
  return second;
}
