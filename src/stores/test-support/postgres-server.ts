import { execFile, execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { afterAll, beforeAll, describe } from "vitest";
import { freePort } from "../../base/test-support/free-port.ts";
import { skips } from "../../base/test-support/skipping.ts";

const installed = "/usr/lib/postgresql";
const programs = (existsSync(installed) ? readdirSync(installed) : [])
  .sort((a, b) => Number(b) - Number(a))
  .map((version) => join(installed, version, "bin"))
  .find((folder) => existsSync(join(folder, "initdb")));

export const password = "s3cret-pw";

/** A PostgreSQL server of the test's own, in a temporary folder and on loopback. */
export class PostgresServer {
  port = 0;
  #folder = "";
  #owner: { uid?: number; gid?: number } = {};
  #process: ChildProcess | undefined;
  #databases = 0;

  async create() {
    if (!programs) throw new Error("These tests need Debian's postgresql.");
    this.#folder = mkdtempSync(join(tmpdir(), "waybill-postgres-"));
    if (process.getuid?.() === 0) {
      // PostgreSQL refuses to run as root.
      const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "postgres"])));
      chownSync(this.#folder, uid, gid);
      this.#owner = { uid, gid };
    }
    const flags = ["-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"];
    await promisify(execFile)(join(programs, "initdb"), ["-D", "data", ...flags], {
      cwd: this.#folder,
      ...this.#owner,
    });
    writeFileSync(
      join(this.#folder, "data/pg_hba.conf"),
      "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n",
    );
    this.port = await freePort();
    await this.start();
    await this.sql(`CREATE ROLE app LOGIN PASSWORD '${password}'`);
  }

  /** Its default is to answer before a commit is written, which Waybill must overrule. No test cuts the power. */
  async start() {
    const settings = [`port=${this.port}`, "listen_addresses=127.0.0.1", "unix_socket_directories="];
    const flags = [...settings, "synchronous_commit=off", "fsync=off", "deadlock_timeout=100ms"].flatMap((each) => [
      "-c",
      each,
    ]);
    const server = spawn(join(programs!, "postgres"), ["-D", "data", ...flags], {
      cwd: this.#folder,
      stdio: ["ignore", "ignore", "pipe"],
      ...this.#owner,
    });
    this.#process = server;
    await new Promise<void>((resolve, reject) => {
      let log = "";
      const read = (text: Buffer) => {
        if (!(log += text.toString()).includes("ready to accept connections")) return;
        server.stderr.off("data", read).resume();
        resolve();
      };
      server.stderr.on("data", read);
      server.once("exit", () => reject(new Error(`PostgreSQL did not start:\n${log}`)));
    });
  }

  /** Stops it as a crash would: what was not written to its log is lost. */
  async crash() {
    const server = this.#process;
    this.#process = undefined;
    if (server?.kill("SIGQUIT")) await once(server, "exit");
  }

  async destroy() {
    await this.crash();
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
  }

  url(database: string, login = `app:${password}`, port = this.port) {
    return `postgres://${login}@127.0.0.1:${port}/${database}`;
  }

  /** The name of a new database, which belongs to a user with no special rights. */
  async newDatabase(options = "OWNER app") {
    const name = `store${++this.#databases}`;
    await this.sql(`CREATE DATABASE ${name} ${options}`);
    return name;
  }

  /** As the superuser. The caller ends it. */
  async connect(database = "postgres") {
    const client = new pg.Client({
      connectionString: this.url(database, "postgres"),
      options: "-c search_path=waybill",
    });
    await client.on("error", () => {}).connect();
    return client;
  }

  async sql(text: string, database?: string) {
    const client = await this.connect(database);
    try {
      return (await client.query(text)).rows;
    } finally {
      await client.end();
    }
  }
}

/** A suite with a server. Without PostgreSQL it is skipped, except in CI, where it fails. */
export function describeOnPostgres(name: string, suite: (server: PostgresServer) => void) {
  describe.skipIf(skips(name, !programs && "PostgreSQL is not installed"))(name, () => {
    const server = new PostgresServer();
    beforeAll(() => server.create());
    afterAll(() => server.destroy());
    suite(server);
  });
}
