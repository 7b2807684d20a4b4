// A plugin for OpenCode's screen. It leaves the turn and the id of the conversation in front in a tmux pane option,
// where Moorage finds them whenever it next runs.
import { execFile } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { keepEntries } from "./entries.js";
import { forget } from "./files.js";
import { keepSummary } from "./summary.js";

const SUMMARY_PATIENCE_MS = 2000;

async function tui({ client, event, route, state, ui }) {
  const { TMUX, TMUX_PANE, MOORAGE_AGENT_PID } = process.env;
  // A nested OpenCode inherits this plugin, and must not speak for the one in front.
  if (!TMUX || !TMUX_PANE || (MOORAGE_AGENT_PID && MOORAGE_AGENT_PID !== String(process.pid))) return;
  process.env.MOORAGE_AGENT_PID = String(process.pid);
  const { createEffect, createRoot } = await import("solid-js");

  // Of every conversation, since one that is out of sight may be at work.
  const busy = new Set();
  const questions = new Map();
  let hasLoaded = false;
  let last = "";
  let count = 0;
  let sending = Promise.resolve();
  let summarised = "";
  let summarising = Promise.resolve();

  /** Null while the one in front is still being loaded. */
  function conversation() {
    const id = route.current.params?.sessionID;
    const session = id && state.session.get(id);
    return id ? (session?.parentID ?? session?.id ?? null) : "";
  }

  function report() {
    const id = conversation();
    hasLoaded ||= state.ready && (id === "" || (id !== null && state.session.messages(id).length > 0));
    const idle = hasLoaded && id !== null ? "idle" : "unknown";
    // A dialog of its own, as for a login or an update, covers the prompt and takes the keys.
    // An effect follows only what it read in its last run, so this is read in a turn too.
    const atRest = ui.dialog.open ? "needs-you" : idle;
    const turn = questions.size > 0 ? "needs-you" : busy.size > 0 ? "working" : atRest;
    if (id) keepEntries(state, id);
    const mail = `${process.pid}:${turn}:${id ?? ""}:`;
    const occasion = id && `${mail}${state.session.get(id)?.title}`;
    if (id && occasion !== summarised) summarising = summarising.then(() => keepSummary(client, id));
    summarised = occasion;
    if (mail === last) return;
    last = mail;
    // Moorage reads the summary as soon as it hears that a turn has ended.
    const summary = turn === "idle" && Promise.race([summarising, delay(SUMMARY_PATIENCE_MS)]);
    // Going to another conversation is no turn.
    if (turn === "working") count++;
    const words = [
      ...["set-option", "-p", "-t", TMUX_PANE, "@moorage-mail", `${mail}:${count}`, ";"],
      ...["set-buffer", "-b", "moorage-bell", ".", ";"],
      ...["save-buffer", "-b", "moorage-bell", TMUX.replace(/,\d+,-?\d+$/, ".bell"), ";"],
      ...["delete-buffer", "-b", "moorage-bell", ";"],
      // Other agents tell of a turn by their title.
      ...["set-hook", "-R", "-t", TMUX_PANE, "pane-title-changed"],
    ];
    sending = Promise.all([sending, summary]).then(
      () => new Promise((done) => execFile("tmux", words, { timeout: 5000 }, done)),
    );
  }

  function on(types, handle) {
    for (const type of types)
      event.on(type, ({ properties }) => {
        handle(properties);
        report();
      });
  }
  on(["session.status", "session.idle"], ({ sessionID, status }) => {
    if (status && status.type !== "idle") return busy.add(sessionID);
    busy.delete(sessionID);
    for (const [question, asker] of questions) if (asker === sessionID) questions.delete(question);
  });
  on(["permission.asked", "question.asked"], ({ id, sessionID }) => questions.set(id, sessionID));
  on(["permission.replied", "question.replied", "question.rejected"], ({ requestID }) =>
    questions.delete(requestID),
  );
  event.on("session.deleted", ({ properties }) => forget(properties.info.id));
  createRoot(() => createEffect(report));
}

export default { id: "moorage", tui };
