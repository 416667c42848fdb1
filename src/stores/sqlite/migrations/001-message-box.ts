export const messageBox = `
  CREATE TABLE messages (
    id TEXT NOT NULL PRIMARY KEY,
    kept INTEGER NOT NULL,
    header TEXT NOT NULL,
    bytes BLOB NOT NULL
  ) STRICT;

  CREATE TABLE deliveries (
    message_id TEXT NOT NULL,
    ordinal INTEGER NOT NULL,
    queue TEXT NOT NULL,
    owner TEXT,
    claimed_in INTEGER,
    due_at INTEGER,
    key TEXT,
    lane TEXT,
    position INTEGER,
    interruptions INTEGER NOT NULL,
    progress TEXT,
    cause TEXT,
    reason TEXT,
    PRIMARY KEY (message_id, ordinal)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX deliveries_due ON deliveries (queue, due_at) WHERE due_at IS NOT NULL;
  -- None on owner: every message would pay for it, and it would be read only when the one server starts or stops.
  CREATE INDEX deliveries_suspended ON deliveries (message_id, ordinal) WHERE reason IS NOT NULL;
  CREATE UNIQUE INDEX deliveries_in_lane ON deliveries (lane, position) WHERE lane IS NOT NULL;
  CREATE INDEX deliveries_unread ON deliveries (lane, key, position)
    WHERE lane IS NOT NULL AND key IS NOT NULL AND progress IS NOT NULL;

  CREATE TABLE lanes (
    id TEXT PRIMARY KEY,
    queue TEXT NOT NULL,
    owner TEXT,
    wake_at INTEGER,
    tail INTEGER NOT NULL,
    pending INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX lanes_due ON lanes (queue, wake_at) WHERE wake_at IS NOT NULL;
  CREATE INDEX lanes_leased ON lanes (owner) WHERE owner IS NOT NULL;

  CREATE TABLE keys (key TEXT PRIMARY KEY, target TEXT NOT NULL, expires_at INTEGER) STRICT, WITHOUT ROWID;
  CREATE INDEX keys_expiring ON keys (expires_at) WHERE expires_at IS NOT NULL;
  CREATE TABLE subscriptions (key TEXT NOT NULL, lane TEXT NOT NULL, PRIMARY KEY (key, lane)) STRICT, WITHOUT ROWID;

  CREATE TABLE bodies (id TEXT PRIMARY KEY, session TEXT) STRICT, WITHOUT ROWID;
  CREATE TABLE chunks (
    body_id TEXT NOT NULL REFERENCES bodies ON DELETE CASCADE,
    ordinal INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (body_id, ordinal)
  ) STRICT;
  CREATE TABLE body_references (
    body_id TEXT NOT NULL REFERENCES bodies ON DELETE CASCADE,
    message_id TEXT NOT NULL,
    PRIMARY KEY (body_id, message_id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX body_references_of_message ON body_references (message_id);

  CREATE TABLE tracking (
    message_id TEXT NOT NULL,
    at INTEGER NOT NULL,
    serial INTEGER NOT NULL,
    kind TEXT NOT NULL,
    service TEXT NOT NULL,
    detail TEXT,
    PRIMARY KEY (message_id, at, serial)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    node TEXT NOT NULL,
    hosts TEXT NOT NULL,
    batch INTEGER NOT NULL DEFAULT 0,
    opened INTEGER NOT NULL DEFAULT 0,
    closed INTEGER NOT NULL DEFAULT 0
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE heartbeats (
    session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    at INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE roles (
    name TEXT PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE books (opened INTEGER NOT NULL, closed INTEGER NOT NULL, events INTEGER NOT NULL) STRICT;
  INSERT INTO books VALUES (0, 0, 0);

  CREATE TABLE deployments (
    version INTEGER PRIMARY KEY,
    hash TEXT NOT NULL,
    note TEXT NOT NULL,
    at INTEGER NOT NULL,
    manifest TEXT
  ) STRICT;
  CREATE TABLE trials (id TEXT PRIMARY KEY, at INTEGER NOT NULL, manifest TEXT NOT NULL) STRICT;
  CREATE TABLE trial_verdicts (
    trial TEXT NOT NULL REFERENCES trials ON DELETE CASCADE,
    session TEXT NOT NULL,
    problem TEXT,
    PRIMARY KEY (trial, session)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE bundles (hash TEXT PRIMARY KEY, stored_at INTEGER NOT NULL) STRICT, WITHOUT ROWID;
  CREATE TABLE bundle_files (
    hash TEXT NOT NULL REFERENCES bundles ON DELETE CASCADE,
    path TEXT NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (hash, path)
  ) STRICT;
`;
