import { COMMAND_NAMES, COMMANDS } from "../../../protocol/commands.ts";
import { Modal } from "../../ui/Modal.tsx";
import { onMac } from "../../ui/platform.ts";
import { shortcutOf } from "../../window/commands.ts";
import "./shortcuts.css";

const SECTIONS: Record<string, [what: string, keys: string | undefined][]> = {
  Anywhere: COMMAND_NAMES.filter(shortcutOf).map((name) => [COMMANDS[name].label, shortcutOf(name)]),
  "In a terminal": [
    ["Copy", onMac ? "⌘C" : "Ctrl+Shift+C"],
    ["Paste", onMac ? "⌘V" : "Ctrl+Shift+V"],
    ["New line in an agent", onMac ? "⇧↩" : "Shift+Enter"],
    ["Open a link", onMac ? "⌘-click" : "Ctrl-click"],
    ["Out to its node", onMac ? "⌃F6" : "Ctrl+F6"],
  ],
  "On a node": [
    ["Into its terminal", "Enter"],
    ["Move", "Arrows"],
    ["Resize", onMac ? "⌥Arrows" : "Alt+Arrows"],
    ["Select or deselect", "Space"],
    ["Select all", onMac ? "⌘A" : "Ctrl+A"],
    ["Select none", "Esc"],
  ],
  "In the inbox": [
    ["Choose a session", "↑ ↓"],
    ["To its reply", "Enter"],
    ["Back to the list", "Esc"],
  ],
  "On the canvas": [
    ["Select many", "Shift-drag"],
    ["Zoom", "Ctrl+wheel"],
    ["New terminal here", "Double-click"],
  ],
};

export function ShortcutSheet({ onClose }: { onClose(): void }) {
  return (
    <Modal
      kind="sheet"
      title="Keyboard shortcuts"
      summary="Every other key goes to the program in the terminal."
      width={720}
      onClose={onClose}
    >
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and holds nothing else to focus */}
      <div className="sheet-body column" tabIndex={0}>
        <div className="shortcut-columns">
          {Object.entries(SECTIONS).map(([title, rows]) => (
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
