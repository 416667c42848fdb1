export const policies = `
  CREATE TABLE policies (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    digest TEXT NOT NULL,
    deployed INTEGER,
    published_at INTEGER NOT NULL,
    published_by TEXT,
    definition TEXT NOT NULL,
    PRIMARY KEY (kind, name, version)
  ) STRICT;
`;
