export const bam = `
  CREATE TABLE bam_instances (
    activity TEXT NOT NULL,
    id TEXT NOT NULL,
    parent TEXT,
    begun_at INTEGER,
    ended INTEGER NOT NULL,
    continues INTEGER NOT NULL,
    unsettled INTEGER NOT NULL,
    completed_at INTEGER,
    modified_at INTEGER NOT NULL,
    data TEXT NOT NULL,
    continued TEXT,
    messages TEXT NOT NULL,
    PRIMARY KEY (activity, id)
  ) STRICT;
  CREATE INDEX bam_by_beginning ON bam_instances (activity, begun_at, id) WHERE parent IS NULL AND begun_at IS NOT NULL;
  CREATE INDEX bam_by_completion ON bam_instances (activity, completed_at, id);
  CREATE INDEX bam_by_parent ON bam_instances (activity, parent) WHERE parent IS NOT NULL;
  CREATE INDEX bam_unsettled ON bam_instances (activity) WHERE unsettled = 1;

  CREATE TABLE bam_links (
    activity TEXT NOT NULL,
    id TEXT NOT NULL,
    type TEXT NOT NULL,
    name TEXT NOT NULL,
    data TEXT NOT NULL,
    long_data TEXT,
    at INTEGER NOT NULL,
    PRIMARY KEY (activity, id, type, name, data)
  ) STRICT;
  CREATE INDEX bam_links_back ON bam_links (name, data) WHERE type = 'Activity';
  CREATE INDEX bam_rejections ON bam_links (at) WHERE type = 'Rejected';

  CREATE TABLE bam_settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
  CREATE TABLE bam_objects (name TEXT PRIMARY KEY, kind TEXT NOT NULL, definition TEXT NOT NULL) STRICT;
`;
