export const bam = `
  CREATE TABLE bam_instances (
    activity text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL,
    parent text COLLATE "C",
    begun_at bigint,
    ended bigint NOT NULL,
    continues bigint NOT NULL,
    unsettled bigint NOT NULL,
    completed_at bigint,
    modified_at bigint NOT NULL,
    data jsonb NOT NULL,
    continued jsonb,
    messages text NOT NULL,
    PRIMARY KEY (activity, id)
  );
  CREATE INDEX bam_by_beginning ON bam_instances (activity, begun_at, id) WHERE parent IS NULL AND begun_at IS NOT NULL;
  CREATE INDEX bam_by_completion ON bam_instances (activity, completed_at, id);
  CREATE INDEX bam_by_parent ON bam_instances (activity, parent) WHERE parent IS NOT NULL;
  CREATE INDEX bam_unsettled ON bam_instances (activity) WHERE unsettled = 1;

  CREATE TABLE bam_links (
    activity text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL,
    type text COLLATE "C" NOT NULL,
    name text COLLATE "C" NOT NULL,
    data text COLLATE "C" NOT NULL,
    long_data text,
    at bigint NOT NULL,
    PRIMARY KEY (activity, id, type, name, data)
  );
  CREATE INDEX bam_links_back ON bam_links (name, data) WHERE type = 'Activity';
  CREATE INDEX bam_rejections ON bam_links (at) WHERE type = 'Rejected';

  CREATE TABLE bam_settings (name text COLLATE "C" PRIMARY KEY, value text NOT NULL);
  CREATE TABLE bam_objects (name text COLLATE "C" PRIMARY KEY, kind text NOT NULL, definition text NOT NULL);
`;
