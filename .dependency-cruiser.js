// The layers of docs/architecture.md. In each list, a folder imports only those that come before it.
const CORE = [
  "support",
  "tmux",
  "machine",
  "git",
  "store",
  "accounting",
  "agents",
  "search",
  "sessions",
  "terminals",
  "policy",
  "lifecycle",
  "remedies",
  "doctor",
  "self-test",
  "supervisor",
];
const RENDERER = ["ui", "supervisor", "window", "actions", "parts", "features", "app"];

/** What each part of `src` may import beside itself. */
const PARTS = {
  protocol: [],
  core: ["protocol"],
  cli: ["core", "protocol"],
  main: ["core", "protocol"],
  preload: ["protocol"],
  renderer: ["protocol"],
};

const forbid = (name, from, to) => ({ name, severity: "error", from, to });
const within = (root, folders) => `^${root}/(${folders.join("|")})/`;

const layered = (root, layers) => [
  ...layers.map((layer, index) =>
    forbid(
      "points-upward",
      { path: within(root, [layer]) },
      { path: `^${root}/`, pathNot: within(root, layers.slice(0, index + 1)) },
    ),
  ),
  forbid("is-in-no-layer", { path: `^${root}/[^/]+/`, pathNot: within(root, layers) }, {}),
];

export default {
  forbidden: [
    ...Object.entries(PARTS).map(([part, below]) =>
      forbid(
        "points-upward",
        { path: within("src", [part]) },
        { path: "^src/", pathNot: within("src", [part, ...below]) },
      ),
    ),
    ...layered("src/core", CORE),
    ...layered("src/renderer", RENDERER),
    forbid(
      "imports-another-feature",
      { path: "^src/renderer/features/([^/]+)/" },
      { path: "^src/renderer/features/", pathNot: "^src/renderer/features/$1/" },
    ),
    forbid(
      "opens-the-database",
      { pathNot: "^src/core/store/" },
      { path: "^src/core/store/(sqlite|database)\\.ts$|better-sqlite3" },
    ),
    forbid("is-in-a-cycle", {}, { circular: true }),
    forbid("needs-electron", { pathNot: "^src/(main|preload)/" }, { path: "(^|/)electron(/|$)" }),
    forbid("needs-node", { path: "^src/(protocol|renderer)/" }, { dependencyTypes: ["core"] }),
  ],
  options: {
    // Imports of types count too.
    tsPreCompilationDeps: true,
    doNotFollow: { path: "node_modules" },
    exclude: { path: "\\.(css|svg)$" },
  },
};
