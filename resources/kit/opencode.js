// An OpenCode plugin. It leaves the turn and the conversation's id in a tmux pane option, where Moorage
// finds them whenever it next runs.
import { execFile } from "node:child_process";

export const Moorage = async () => {
  const { TMUX, TMUX_PANE, MOORAGE_AGENT_PID, MOORAGE_CONVERSATION } = process.env;
  // A nested OpenCode inherits this plugin, and must not speak for the one in front.
  if (!TMUX || !TMUX_PANE || (MOORAGE_AGENT_PID && MOORAGE_AGENT_PID !== String(process.pid))) return {};
  process.env.MOORAGE_AGENT_PID = String(process.pid);

  const busy = new Set();
  const questions = new Map();
  const subagents = new Set();
  let conversation = MOORAGE_CONVERSATION ?? "";
  let last = "";
  let count = 0;
  let sending = Promise.resolve();

  function report() {
    const turn = questions.size > 0 ? "needs-you" : busy.size > 0 ? "working" : "idle";
    const mail = `${process.pid}:${turn}:${conversation}:`;
    if (mail === last) return;
    last = mail;
    const words = [
      ...["set-option", "-p", "-t", TMUX_PANE, "@moorage-mail", `${mail}:${++count}`, ";"],
      ...["set-buffer", "-b", "moorage-bell", ".", ";"],
      ...["save-buffer", "-b", "moorage-bell", TMUX.replace(/,\d+,-?\d+$/, ".bell"), ";"],
      ...["delete-buffer", "-b", "moorage-bell", ";"],
      // Other agents tell of a turn by their title.
      ...["set-hook", "-R", "-t", TMUX_PANE, "pane-title-changed"],
    ];
    sending = sending.then(() => new Promise((done) => execFile("tmux", words, { timeout: 5000 }, done)));
  }

  report();
  return {
    async event({ event: { type, properties = {} } }) {
      const { sessionID, info, status, id, requestID } = properties;
      if (/^session\.(created|updated)$/.test(type) && info?.parentID) subagents.add(info.id);
      else if (type === "session.status" && status?.type !== "idle") {
        busy.add(sessionID);
        if (!subagents.has(sessionID)) conversation = sessionID;
      } else if (type === "session.status" || type === "session.idle") {
        busy.delete(sessionID);
        for (const [question, asker] of questions) if (asker === sessionID) questions.delete(question);
      } else if (/^(permission|question)\.asked$/.test(type)) questions.set(id, sessionID);
      else if (/^(permission|question)\.(replied|rejected)$/.test(type)) questions.delete(requestID);
      report();
    },
  };
};
