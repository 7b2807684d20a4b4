type Command = {
  label: string;
  /** Where the native menu has it. */
  menu: "File" | "Terminal" | "View" | "Go" | "Inbox" | "Help";
  /** Electron accelerators. Elsewhere than on macOS they hold Ctrl and Shift, since Ctrl with a letter is the shell's. */
  mac?: string;
  elsewhere?: string;
  /** The least access that it takes to the supervisor whose tab is in front. */
  needs?: "full" | "view";
};

const keys = (key: string) => ({ mac: `Cmd+${key}`, elsewhere: `Ctrl+Shift+${key}` });
const shiftedKeys = (key: string) => ({ mac: `Shift+Cmd+${key}`, elsewhere: `Ctrl+Shift+${key}` });

const DECLARED = {
  "new-terminal": { label: "New terminal", needs: "full", menu: "File", ...keys("T") },
  "new-task": { label: "New task…", needs: "full", menu: "File", ...shiftedKeys("A") },
  "new-project": { label: "New project…", menu: "File" },
  "new-window": { label: "New window", menu: "File", ...keys("N") },
  conversations: { label: "Resume a conversation…", needs: "full", menu: "File" },
  worktrees: { label: "Worktrees…", needs: "full", menu: "File" },
  "open-editor": { label: "Open project in editor", needs: "full", menu: "File" },
  "rename-project": { label: "Rename project", needs: "full", menu: "File" },
  "mute-project": { label: "Mute or unmute project", needs: "full", menu: "File" },
  "move-project-left": { label: "Move project left", needs: "full", menu: "File" },
  "move-project-right": { label: "Move project right", needs: "full", menu: "File" },
  "close-project": { label: "Close project", menu: "File" },
  "delete-project": { label: "Delete project…", needs: "full", menu: "File" },
  settings: { label: "Settings", menu: "File", ...keys(",") },

  find: { label: "Find in terminal", needs: "full", menu: "Terminal", ...keys("F") },
  maximise: { label: "Maximise or return", menu: "Terminal", ...shiftedKeys("Enter") },
  rename: { label: "Rename terminal", needs: "full", menu: "Terminal" },
  pin: { label: "Pin or unpin terminal", needs: "full", menu: "Terminal" },
  sleep: { label: "Put terminal to sleep", needs: "full", menu: "Terminal" },
  wake: { label: "Wake or restart terminal", needs: "full", menu: "Terminal" },
  end: { label: "End terminal", needs: "full", menu: "Terminal", ...keys("W") },
  changes: { label: "Show changes", needs: "full", menu: "Terminal", ...shiftedKeys("D") },
  "wake-all": { label: "Wake all", needs: "full", menu: "Terminal" },
  "sleep-idle": { label: "Sleep idle sessions…", needs: "full", menu: "Terminal" },
  "sleep-all": { label: "Sleep all sessions…", needs: "full", menu: "Terminal" },

  memory: { label: "Session memory", menu: "View", ...shiftedKeys("M") },
  free: { label: "Free memory…", needs: "full", menu: "View" },
  history: { label: "History and log", needs: "view", menu: "View" },
  sidebar: { label: "Show or hide the sidebar", menu: "View", ...keys("B") },
  inbox: { label: "Show or hide the inbox", menu: "View", ...shiftedKeys("I") },
  minimap: { label: "Show or hide the minimap", menu: "View" },
  "zoom-in": { label: "Zoom in", menu: "View", mac: "Cmd+=" },
  "zoom-out": { label: "Zoom out", menu: "View", mac: "Cmd+-" },
  "reset-zoom": { label: "Reset zoom", menu: "View", mac: "Cmd+0" },
  fit: { label: "Fit view", menu: "View", ...keys("9") },
  "select-all": { label: "Select all terminals", menu: "View" },
  tidy: { label: "Tidy into a grid", needs: "full", menu: "View" },
  "undo-tidy": { label: "Undo tidy", needs: "full", menu: "View" },
  "font-larger": { label: "Larger font", menu: "View", mac: "Shift+Cmd+=", elsewhere: "Ctrl+=" },
  "font-smaller": { label: "Smaller font", menu: "View", mac: "Shift+Cmd+-", elsewhere: "Ctrl+-" },
  "font-reset": { label: "Default font size", menu: "View", mac: "Shift+Cmd+0", elsewhere: "Ctrl+0" },
  "theme-light": { label: "Theme: light", menu: "View" },
  "theme-dark": { label: "Theme: dark", menu: "View" },
  "theme-system": { label: "Theme: follow the system", menu: "View" },

  palette: { label: "Command palette", menu: "Go", ...shiftedKeys("P") },
  "next-needing-you": { label: "Next that needs you", menu: "Go", ...shiftedKeys("J") },
  "next-terminal": { label: "Next terminal", menu: "Go", ...keys("]") },
  "previous-terminal": { label: "Previous terminal", menu: "Go", ...keys("[") },
  "next-project": { label: "Next project", menu: "Go", mac: "Shift+Cmd+]", elsewhere: "Ctrl+Shift+PageDown" },
  "previous-project": {
    label: "Previous project",
    menu: "Go",
    mac: "Shift+Cmd+[",
    elsewhere: "Ctrl+Shift+PageUp",
  },

  allow: { label: "Inbox: allow once", menu: "Inbox", needs: "full", ...shiftedKeys("Y") },
  deny: { label: "Inbox: deny", menu: "Inbox", needs: "full", ...shiftedKeys("X") },
  "mark-read": { label: "Inbox: mark as read", menu: "Inbox", needs: "full", ...shiftedKeys("K") },
  "go-to-terminal": { label: "Inbox: go to the terminal", menu: "Inbox", ...shiftedKeys("G") },

  manual: { label: "Manual", menu: "Help" },
  shortcuts: { label: "Keyboard shortcuts", menu: "Help", ...keys("/") },
  "self-test": { label: "Run the self-test", needs: "full", menu: "Help" },
  about: { label: "About Moorage", menu: "Help" },
} satisfies Record<string, Command>;

export type CommandName = keyof typeof DECLARED;

/** What a window can be told to do. Its keys, its palette and the native menu are all made from this. */
export const COMMANDS: Record<CommandName, Command> = DECLARED;
export const COMMAND_NAMES = Object.keys(COMMANDS) as CommandName[];
export const isCommand = (name: string): name is CommandName => name in COMMANDS;

/** The desktop shell raises these on the page. Their `detail` is a command's name, and paths as JSON. */
export const COMMAND_EVENT = "moorage:command";
export const DROPPED_PATHS_EVENT = "moorage:dropped-paths";
