export const ssoAndParties = `
  CREATE TABLE vault_key (
    only_row integer NOT NULL PRIMARY KEY CHECK (only_row = 1),
    key_id text COLLATE "C" NOT NULL
  );

  CREATE TABLE vault (
    kind text COLLATE "C" NOT NULL,
    owner text COLLATE "C" NOT NULL,
    name text COLLATE "C" NOT NULL,
    key_id text COLLATE "C" NOT NULL,
    sealed bytea NOT NULL,
    PRIMARY KEY (kind, owner, name)
  );

  CREATE TABLE parties (
    name text COLLATE "C" NOT NULL PRIMARY KEY,
    definition text COLLATE "C" NOT NULL
  );

  CREATE TABLE party_tenures (
    claim text COLLATE "C" NOT NULL,
    party text COLLATE "C" NOT NULL,
    since bigint NOT NULL,
    until bigint,
    PRIMARY KEY (claim, party, since)
  );
`;
