export const tracking = `
  CREATE TABLE tracking_segments (
    after_id TEXT PRIMARY KEY,
    through_id TEXT NOT NULL,
    described INTEGER NOT NULL,
    version INTEGER NOT NULL,
    indexed INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX tracking_segments_unindexed ON tracking_segments (after_id) WHERE indexed < version;
  CREATE TABLE tracking_terms (
    segment TEXT NOT NULL REFERENCES tracking_segments ON DELETE CASCADE,
    bucket INTEGER NOT NULL,
    postings BLOB NOT NULL,
    PRIMARY KEY (segment, bucket)
  ) STRICT;

  CREATE TABLE alerts (name TEXT NOT NULL PRIMARY KEY, state TEXT NOT NULL) STRICT;
  CREATE TABLE incidents (
    id TEXT NOT NULL PRIMARY KEY,
    alert TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    summary TEXT NOT NULL,
    items TEXT,
    raised_at INTEGER NOT NULL,
    cleared_at INTEGER,
    told TEXT NOT NULL,
    -- Null once the subject may have another incident.
    unique_as TEXT,
    UNIQUE (alert, subject, unique_as)
  ) STRICT;
  CREATE INDEX incidents_unfinished ON incidents (alert, id) WHERE told <> 'all';
  CREATE INDEX incidents_cleared ON incidents (cleared_at);
`;
