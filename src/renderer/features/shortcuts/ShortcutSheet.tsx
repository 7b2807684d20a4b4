import { groupBy } from "../../../protocol/collections.ts";
import { COMMANDS, isCommand } from "../../../protocol/commands.ts";
import { SHORTCUT_NAMES } from "../../../protocol/shortcuts.ts";
import { Modal } from "../../ui/Modal.tsx";
import { onMac } from "../../ui/platform.ts";
import { ShortcutRow } from "./ShortcutRow.tsx";
import "./shortcuts.css";

const CHANGEABLE = groupBy(SHORTCUT_NAMES, (name) =>
  isCommand(name) ? COMMANDS[name].menu : "In a terminal",
);

const FIXED: Record<string, [what: string, keys: string][]> = {
  "On a node": [
    ["Into its terminal", "Enter"],
    ["Move", "Arrows"],
    ["Resize", onMac ? "⌥Arrows" : "Alt+Arrows"],
    ["Select or deselect", "Space"],
    ["Select all", onMac ? "⌘A" : "Ctrl+A"],
    ["Select none", "Esc"],
  ],
  "In the inbox's list": [
    ["Choose a session", "↑ ↓"],
    ["To its reply", "Enter"],
    ["Back to the list", "Esc"],
  ],
  "With the mouse": [
    ["Open a link", onMac ? "⌘-click" : "Ctrl-click"],
    ["Select many nodes", "Shift-drag"],
    ["Zoom", "Ctrl+wheel"],
    ["New terminal here", "Double-click"],
  ],
};

export function ShortcutSheet({ onClose }: { onClose(): void }) {
  return (
    <Modal
      kind="sheet"
      title="Keyboard shortcuts"
      summary="Click one and press its new keys, or Backspace for none. Every other key goes to the program in the terminal."
      width={760}
      onClose={onClose}
    >
      <div className="sheet-body column">
        <div className="shortcut-columns">
          {[...CHANGEABLE].map(([title, names]) => (
            <section key={title}>
              <h3>{title}</h3>
              <dl>
                {names.map((name) => (
                  <ShortcutRow key={name} name={name} />
                ))}
              </dl>
            </section>
          ))}
          {Object.entries(FIXED).map(([title, rows]) => (
            <section key={title}>
              <h3>{title}</h3>
              <dl>
                {rows.map(([what, keys]) => (
                  <div key={what}>
                    <dt>{what}</dt>
                    <dd>
                      <kbd>{keys}</kbd>
                    </dd>
                  </div>
                ))}
              </dl>
            </section>
          ))}
        </div>
      </div>
    </Modal>
  );
}
