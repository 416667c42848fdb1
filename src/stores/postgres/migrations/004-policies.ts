export const policies = `
  CREATE TABLE policies (
    kind text COLLATE "C" NOT NULL,
    name text COLLATE "C" NOT NULL,
    version text COLLATE "C" NOT NULL,
    digest text NOT NULL,
    deployed integer,
    published_at bigint NOT NULL,
    published_by text,
    definition text NOT NULL,
    PRIMARY KEY (kind, name, version)
  );
`;
