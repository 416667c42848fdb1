export const administration = `
  CREATE TABLE users (
    name TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    party TEXT,
    password TEXT NOT NULL,
    stamp TEXT NOT NULL,
    created_at INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE credentials (
    hash TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    party TEXT,
    via TEXT NOT NULL,
    stamp TEXT,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    used_at INTEGER
  ) STRICT, WITHOUT ROWID;
  CREATE UNIQUE INDEX credentials_token_name ON credentials (name) WHERE kind = 'token';

  CREATE TABLE login_guesses (key TEXT PRIMARY KEY, count INTEGER NOT NULL, until INTEGER NOT NULL) STRICT, WITHOUT ROWID;

  CREATE TABLE audit (
    id TEXT NOT NULL PRIMARY KEY,
    actor TEXT NOT NULL,
    role TEXT,
    via TEXT NOT NULL,
    address TEXT,
    operation TEXT NOT NULL,
    outcome TEXT NOT NULL,
    detail TEXT NOT NULL
  ) STRICT;

  CREATE TABLE node_reports (name TEXT NOT NULL PRIMARY KEY, at INTEGER NOT NULL, report TEXT NOT NULL) STRICT;
`;
