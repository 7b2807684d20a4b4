const FORMAT_3 = `
  CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
  INSERT INTO meta VALUES ('profile', lower(hex(randomblob(12))));

  CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    machine TEXT NOT NULL,
    folder TEXT NOT NULL,
    open INTEGER NOT NULL,
    viewport TEXT
  ) STRICT;

  CREATE TABLE nodes (
    id TEXT PRIMARY KEY,
    project_id TEXT NOT NULL REFERENCES projects,
    title TEXT NOT NULL,
    frame TEXT NOT NULL,
    folder TEXT NOT NULL,
    machine TEXT NOT NULL,
    socket TEXT NOT NULL,
    name TEXT NOT NULL,
    run TEXT NOT NULL UNIQUE,
    resumption TEXT,
    sleep TEXT,
    pinned INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  CREATE TABLE ledger_sessions (
    machine TEXT NOT NULL,
    life TEXT NOT NULL,
    socket TEXT NOT NULL,
    name TEXT NOT NULL,
    birth TEXT,
    opened_at INTEGER NOT NULL,
    closed_at INTEGER,
    PRIMARY KEY (machine, life)
  ) STRICT;

  CREATE TABLE ledger_processes (
    machine TEXT NOT NULL,
    boot TEXT NOT NULL,
    pid INTEGER NOT NULL,
    start REAL NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('member', 'shared', 'helper')),
    life TEXT,
    PRIMARY KEY (machine, boot, pid, start)
  ) STRICT;

  CREATE TABLE ledger_endings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    intent TEXT NOT NULL,
    settled INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  CREATE TABLE ended_conversations (id TEXT PRIMARY KEY, entry TEXT NOT NULL) STRICT;
  CREATE TABLE screens (node_id TEXT PRIMARY KEY REFERENCES nodes ON DELETE CASCADE, text BLOB NOT NULL) STRICT;

  CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    action TEXT NOT NULL,
    machine TEXT NOT NULL,
    name TEXT NOT NULL,
    title TEXT,
    actor TEXT NOT NULL,
    reason TEXT NOT NULL,
    bytes INTEGER
  ) STRICT;

  CREATE TABLE memory_series (
    id INTEGER PRIMARY KEY,
    machine TEXT NOT NULL,
    name TEXT NOT NULL,
    title TEXT,
    UNIQUE (machine, name)
  ) STRICT;

  CREATE TABLE memory_points (
    series INTEGER NOT NULL,
    at INTEGER NOT NULL,
    kilobytes INTEGER,
    PRIMARY KEY (series, at)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE machines (id TEXT PRIMARY KEY, label TEXT NOT NULL, destination TEXT NOT NULL) STRICT;
`;

/** A session is ours if a node had its name, as far as the nodes and the log still tell. */
const FORMAT_4 = `
  ALTER TABLE ledger_sessions ADD COLUMN ours INTEGER NOT NULL DEFAULT 0;
  UPDATE ledger_sessions SET ours = 1 WHERE life NOT LIKE '%.%'
    AND (machine, name) IN (SELECT machine, name FROM nodes UNION SELECT machine, name FROM events WHERE title NOT NULL);

  ALTER TABLE ledger_processes RENAME TO format_3_processes;
  CREATE TABLE ledger_processes (
    machine TEXT NOT NULL,
    boot TEXT NOT NULL,
    pid INTEGER NOT NULL,
    start REAL NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('member', 'reached', 'served', 'shared', 'helper')),
    life TEXT,
    PRIMARY KEY (machine, boot, pid, start)
  ) STRICT;
  INSERT INTO ledger_processes SELECT * FROM format_3_processes ORDER BY rowid;
  DROP TABLE format_3_processes;

  UPDATE ledger_endings SET intent = json_insert(intent, '$.targets', json('[]'), '$.spare', json('[]'), '$.at', unixepoch() * 1000);
`;

const FORMAT_5 = `
  ALTER TABLE nodes ADD COLUMN others TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE nodes ADD COLUMN arrangement TEXT;
  ALTER TABLE nodes ADD COLUMN environment TEXT;
`;

const FORMAT_6 = `
  CREATE TABLE prompts (
    id TEXT PRIMARY KEY,
    node_id TEXT NOT NULL REFERENCES nodes ON DELETE CASCADE,
    text TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('queued', 'entering', 'taken', 'failed', 'done')),
    details TEXT NOT NULL
  ) STRICT;

  CREATE TABLE marks (node_id TEXT PRIMARY KEY REFERENCES nodes ON DELETE CASCADE, marks TEXT NOT NULL) STRICT;
`;

/** A title that is an agent's label and a number was not the user's choice. */
const FORMAT_7 = `
  CREATE TABLE worktrees (machine TEXT NOT NULL, folder TEXT NOT NULL, entry TEXT NOT NULL, PRIMARY KEY (machine, folder)) STRICT;

  CREATE TABLE summaries (
    conversation TEXT PRIMARY KEY,
    node_id TEXT NOT NULL,
    project_id TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    summary TEXT NOT NULL
  ) STRICT;

  INSERT INTO marks SELECT id, '{"isUntitled":true}' FROM nodes
    WHERE title GLOB '* [0-9]*' AND rtrim(title, '0123456789') IN
      ('Terminal ', 'Claude Code ', 'Codex ', 'Gemini CLI ', 'OpenCode ', 'Copilot CLI ', 'Qwen Code ', 'Pi ')
    ON CONFLICT DO UPDATE SET marks = json_patch(marks, excluded.marks);
`;

/** Each brings a database to the format of that number, which is its `user_version`. Add to the end; never edit one. */
export const MIGRATIONS = new Map([
  [3, FORMAT_3],
  [4, FORMAT_4],
  [5, FORMAT_5],
  [6, FORMAT_6],
  [7, FORMAT_7],
]);

export const FORMAT = Math.max(...MIGRATIONS.keys());
