// The floor: two xterm.js terminals straight on node-pty, with no tmux, protocol or canvas between them.
// Each runs a login shell, or the words in FLOOR_COMMAND.
const { join } = require("node:path");
const { app, BrowserWindow, ipcMain } = require("electron");
const { spawn } = require("node-pty");

// Flow control is VS Code's. With none, xterm throws a flood away once 50 MB are waiting.
const PAUSE_ABOVE = 100_000;
const RESUME_BELOW = 5000;

ipcMain.on("open", ({ ports: [port] }, size) => {
  const [program, ...args] = JSON.parse(process.env.FLOOR_COMMAND ?? "null") ?? [process.env.SHELL, "-l"];
  const pty = spawn(program, args, { name: "xterm-256color", cwd: process.env.HOME, ...size });
  let unacknowledged = 0;
  pty.onData((data) => {
    port.postMessage(data);
    unacknowledged += data.length;
    if (unacknowledged > PAUSE_ABOVE) pty.pause();
  });
  port.on("message", ({ data }) => {
    if (typeof data === "string") return pty.write(data);
    unacknowledged -= data;
    if (unacknowledged < RESUME_BELOW) pty.resume();
  });
  port.start();
});

app.whenReady().then(() => {
  const webPreferences = { nodeIntegration: true, contextIsolation: false };
  new BrowserWindow({ width: 1360, height: 860, webPreferences }).loadFile(join(__dirname, "index.html"));
});
