const id = 'text COLLATE "C"';

export const tracking = `
  CREATE TABLE tracking_segments (
    after_id ${id} PRIMARY KEY,
    through_id ${id} NOT NULL,
    described bigint NOT NULL,
    version bigint NOT NULL,
    indexed bigint NOT NULL
  );
  CREATE INDEX tracking_segments_unindexed ON tracking_segments (after_id) WHERE indexed < version;
  CREATE TABLE tracking_terms (
    segment ${id} NOT NULL REFERENCES tracking_segments ON DELETE CASCADE,
    bucket bigint NOT NULL,
    postings bytea NOT NULL,
    PRIMARY KEY (segment, bucket)
  );
  ALTER TABLE tracking_terms ALTER postings SET STORAGE EXTERNAL;

  CREATE TABLE alerts (name ${id} PRIMARY KEY, state text NOT NULL);
  CREATE TABLE incidents (
    id ${id} PRIMARY KEY,
    alert ${id} NOT NULL,
    kind text NOT NULL,
    subject ${id} NOT NULL,
    summary text NOT NULL,
    items text,
    raised_at bigint NOT NULL,
    cleared_at bigint,
    told text NOT NULL,
    -- Null once the subject may have another incident.
    unique_as text,
    UNIQUE (alert, subject, unique_as)
  );
  CREATE INDEX incidents_unfinished ON incidents (alert, id) WHERE told <> 'all';
  CREATE INDEX incidents_cleared ON incidents (cleared_at);
`;
