import { ipcRenderer, webUtils } from "electron";
import { DROPPED_PATHS_EVENT } from "../protocol/commands.ts";

// The page posts one end of a MessageChannel to itself, and the main process connects it to the supervisor.
window.addEventListener("message", ({ source, data, ports }) => {
  if (source === window && data === "moorage:connect") ipcRenderer.postMessage("connect", null, [...ports]);
});

// Only a preload can learn where a dropped file lies. The page is told, and has no way to ask.
window.addEventListener(
  "drop",
  ({ isTrusted, dataTransfer, target }) => {
    const paths = [...(dataTransfer?.files ?? [])].map(webUtils.getPathForFile);
    if (!isTrusted || !paths.some(Boolean)) return;
    target?.dispatchEvent(
      new CustomEvent(DROPPED_PATHS_EVENT, { bubbles: true, detail: JSON.stringify(paths) }),
    );
  },
  { capture: true },
);
