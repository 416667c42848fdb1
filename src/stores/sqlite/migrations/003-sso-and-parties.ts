export const ssoAndParties = `
  CREATE TABLE vault_key (
    only_row INTEGER NOT NULL PRIMARY KEY CHECK (only_row = 1),
    key_id TEXT NOT NULL
  ) STRICT;

  CREATE TABLE vault (
    kind TEXT NOT NULL,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    key_id TEXT NOT NULL,
    sealed BLOB NOT NULL,
    PRIMARY KEY (kind, owner, name)
  ) STRICT;

  CREATE TABLE parties (
    name TEXT NOT NULL PRIMARY KEY,
    definition TEXT NOT NULL
  ) STRICT;

  CREATE TABLE party_tenures (
    claim TEXT NOT NULL,
    party TEXT NOT NULL,
    since INTEGER NOT NULL,
    until INTEGER,
    PRIMARY KEY (claim, party, since)
  ) STRICT, WITHOUT ROWID;
`;
