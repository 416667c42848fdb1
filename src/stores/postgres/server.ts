import pg from "pg";
import { codeOf, describeError, WaybillError } from "../../base/index.ts";

/** A PostgreSQL database that a user named. */
export interface Server {
  /** It may hold a password, so it goes to the driver and nowhere else. */
  readonly url: string;
  readonly address: string;
  readonly user: string;
  readonly database: string;
}

export function serverAt(url: string): Server {
  // A bare "/", "?" or "#" in a password would make the rest of it the database's name, which messages show.
  if (/^[^/]*\/\/[^/?#]*[/?#].*@/.test(url)) throw unreadableUrl();
  try {
    const { host, port, user = "", database = "" } = new pg.Client({ connectionString: url });
    return { url, user, database, address: `postgres://${user}@${host}:${port}/${database}` };
  } catch (error) {
    // Any other error may quote the URL.
    throw error instanceof Error && "syscall" in error ? unreadableCertificate(error) : unreadableUrl();
  }
}

function unreadableUrl(): WaybillError {
  return new WaybillError("store.bad-address", {
    message: "The store's URL cannot be read.",
    hint: "Write postgres://user:password@host:5432/database, with each @ / ? # % in the password as %40 %2F %3F %23 %25.",
    blame: "usage",
  });
}

function unreadableCertificate(error: Error): WaybillError {
  return new WaybillError("store.bad-address", {
    message: `A file that the store's URL names cannot be read: ${error.message}.`,
    hint: "Correct sslrootcert, sslcert or sslkey.",
    blame: "usage",
  });
}

function remedyFor({ user, database }: Server, error: unknown): string | undefined {
  const [role, name] = [user, database].map(pg.escapeIdentifier);
  const code = codeOf(error);
  if (code === "28P01" || describeError(error).startsWith("SASL"))
    return "Give the right user and password in the URL, or the password in PGPASSWORD.";
  if (describeError(error).includes("does not support SSL"))
    return "Turn on ssl in the server, or take sslmode out of the URL.";
  if (/CERT|SIGNATURE/.test(code)) return "Name the server's certificate authority with ?sslrootcert=<file>.";
  return {
    "28000": `Check that the role ${role} exists and that pg_hba.conf admits it; for TLS, add ?sslmode=verify-full.`,
    "3D000": `Create it: CREATE DATABASE ${name} OWNER ${role};`,
    "42501": `Connect as the owner of the schema "waybill". To let this user make it: GRANT CONNECT, CREATE ON DATABASE ${name} TO ${role};`,
    "25006": "Point the URL at the primary server, not a standby.",
    "53100": "Free some space on the database's disk.",
    "53200": "Give the server more memory, or raise max_locks_per_transaction.",
    "53300": "Raise max_connections: each node uses up to 6.",
  }[code];
}

const lockFailures: Readonly<Record<string, string>> = { "40P01": "store.deadlock", "55P03": "store.busy" };

/** The driver's error as one of ours. */
export function storeError(server: Server, error: unknown): WaybillError {
  const hint = remedyFor(server, error);
  const cause = describeError(error).replace(/\.$/, "");
  // Class 57P is a server that is starting or stopping.
  const hasAnswered = error instanceof pg.DatabaseError && !codeOf(error).startsWith("57P");
  if (hint !== undefined || hasAnswered) {
    const message = `The store ${server.address} failed: ${cause}.`;
    return new WaybillError(lockFailures[codeOf(error)] ?? "store.failed", { message, hint, blame: "environment" });
  }
  return new WaybillError("store.unreachable", {
    message: `The store ${server.address} cannot be reached: ${cause}.`,
    hint: "Check that PostgreSQL is running, and the host and port in the URL.",
    blame: "environment",
  });
}
