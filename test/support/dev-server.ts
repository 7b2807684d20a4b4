import { createRequire } from "node:module";
import type { Sandbox } from "./sandbox.ts";

/** It answers with the path that it was asked for, and echoes on a WebSocket. */
const SCRIPT = `
const [port, host, ws] = process.argv.slice(2);
const server = require("node:http").createServer(({ url }, response) => response.end("served " + url));
new (require(ws).WebSocketServer)({ server }).on("connection", (socket) => socket.on("message", (data) => socket.send(data)));
server.listen(Number(port), host, () => console.log("ready"));`;

/** The words of a command that prints "ready" once it listens. */
export const devServer = (box: Sandbox, port: number, host = "127.0.0.1"): string[] => [
  process.execPath,
  box.write("dev-server.cjs", SCRIPT),
  String(port),
  host,
  createRequire(import.meta.url).resolve("ws"),
];
