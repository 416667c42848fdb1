export const administration = `
  CREATE TABLE users (
    name text COLLATE "C" PRIMARY KEY,
    role text NOT NULL,
    party text,
    password text NOT NULL,
    stamp text NOT NULL,
    created_at bigint NOT NULL
  );

  CREATE TABLE credentials (
    hash text COLLATE "C" PRIMARY KEY,
    kind text NOT NULL,
    name text COLLATE "C" NOT NULL,
    role text NOT NULL,
    party text,
    via text NOT NULL,
    stamp text,
    created_at bigint NOT NULL,
    expires_at bigint NOT NULL,
    used_at bigint
  );
  CREATE UNIQUE INDEX credentials_token_name ON credentials (name) WHERE kind = 'token';

  CREATE TABLE login_guesses (key text PRIMARY KEY, count integer NOT NULL, until bigint NOT NULL);

  CREATE TABLE audit (
    id text COLLATE "C" PRIMARY KEY,
    actor text NOT NULL,
    role text,
    via text NOT NULL,
    address text,
    operation text NOT NULL,
    outcome text NOT NULL,
    detail text NOT NULL
  );

  CREATE TABLE node_reports (name text PRIMARY KEY, at bigint NOT NULL, report text NOT NULL);
`;
