import { once } from "node:events";
import { WebSocket } from "ws";

/** The key that a link leads a page to. */
export async function keyBehind(link: string): Promise<string> {
  const { headers } = await fetch(link, { redirect: "manual" });
  return headers.get("location")?.split("#key=")[1] ?? "";
}

/** The socket of a page that came by that link. */
export async function openSocket(link: string): Promise<WebSocket> {
  const { origin, host } = new URL(link);
  const socket = new WebSocket(`ws://${host}/socket?key=${await keyBehind(link)}`, { origin });
  await once(socket, "open");
  return socket;
}
