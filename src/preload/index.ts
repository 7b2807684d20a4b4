import { ipcRenderer } from "electron";

// The page posts one end of a MessageChannel to itself, and the main process connects it to the supervisor.
window.addEventListener("message", ({ source, data, ports }) => {
  if (source === window && data === "moorage:connect") ipcRenderer.postMessage("connect", null, [...ports]);
});
