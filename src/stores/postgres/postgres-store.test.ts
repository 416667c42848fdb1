import { describe, expect, onTestFinished, test } from "vitest";
import { describeError } from "../../base/index.ts";
import { openStore, type StorePurpose } from "../open-store.ts";
import { aMessage, Driver, sweepAll, textsOf } from "../test-support/driver.ts";
import { freePort } from "../../base/test-support/free-port.ts";
import { describeOnPostgres, password } from "../test-support/postgres-server.ts";
import { raceTrack, until } from "../test-support/race-track.ts";
import { storeContract } from "../test-support/store-contract.ts";
import { migrations } from "./migrations/index.ts";
import { checkServer } from "./open-database.ts";
import { serverAt } from "./server.ts";

const port = "send:Out";
const many = (count: number, target: (at: number) => Parameters<typeof aMessage>[1]) =>
  Array.from({ length: count }, (_, at) => aMessage("m", target(at)));

async function open(url: string, purpose: StorePurpose = "serve") {
  const store = await openStore(url, purpose);
  onTestFinished(() => store.close());
  return store;
}

/** What the user is told, which must not hold the password. */
async function refusalOf(url: string, purpose?: StorePurpose) {
  const error = await open(url, purpose).then(
    () => expect.unreachable("The store was opened."),
    (thrown) => thrown,
  );
  expect(describeError(error)).not.toMatch(/s3cret|-pw/);
  return `${error.code} ${describeError(error)}`;
}

describeOnPostgres("the PostgreSQL store", (server) => {
  describe("the contract", () => {
    storeContract(async () => openStore(server.url(await server.newDatabase()), "serve"));
  });

  describe("opening", () => {
    test("nodes that start together migrate once, into a schema of their own", async () => {
      const database = await server.newDatabase();
      const stores = await Promise.all(Array.from({ length: 6 }, () => open(server.url(database))));
      expect(stores[0].address).toBe(`postgres://app@127.0.0.1:${server.port}/${database}`);
      expect(await server.sql("SELECT format FROM store_format", database)).toHaveLength(migrations.length);
      expect(await server.sql("SELECT FROM pg_tables WHERE schemaname = 'public'", database)).toEqual([]);
    });

    test("a user who was only given the schema can make the store", async () => {
      const database = await server.newDatabase("");
      await server.sql("CREATE SCHEMA waybill AUTHORIZATION app", database);
      expect(await (await open(server.url(database))).deployments.history()).toEqual([]);
    });

    test.each([
      `postgres://app:${password}@127.0.0.1:port/store`,
      "postgres://app:1/s3cret@127.0.0.1/store",
      "postgres://app:s3cret#1@127.0.0.1/store",
      `postgres:/app:${password}@127.0.0.1/store`,
      `"postgres://app:${password}@127.0.0.1/store"`,
      `jdbc:postgresql://127.0.0.1/store?password=${password}`,
      `app:${password}@127.0.0.1/store`,
      `Host=127.0.0.1;Password=${password}`,
    ])("%s is refused, and its password is not shown", async (url) => {
      expect(await refusalOf(url)).toMatch(/^store.bad-address .*postgres:\/\/user:password@host/);
    });

    test("a wrong port, password, database or certificate is refused with the remedy", async () => {
      expect(await refusalOf(server.url("postgres", undefined, await freePort()))).toMatch(/unreachable .*is running/);
      expect(await refusalOf(server.url("postgres", "app:s3cret-wrong"))).toContain("right user and password");
      expect(await refusalOf(server.url("postgres", "app"))).toContain("PGPASSWORD");
      expect(await refusalOf(server.url("absent"))).toContain('CREATE DATABASE "absent" OWNER "app"');
      expect(await refusalOf(server.url("postgres?sslrootcert=absent.pem"))).toMatch(/absent.pem.*sslrootcert/);
      expect(await refusalOf(server.url("postgres?sslmode=verify-full"))).toContain("Turn on ssl");
    });

    test("missing rights are refused with the remedy", async () => {
      const database = await server.newDatabase("");
      expect(await refusalOf(server.url(database))).toContain(`CREATE ON DATABASE "${database}" TO "app"`);
      await open(server.url(database, "postgres"));
      expect(await refusalOf(server.url(database))).toContain('owner of the schema "waybill"');
    });

    test("a database that is empty, newer, another program's or not Unicode is refused", async () => {
      const database = await server.newDatabase();
      expect(await refusalOf(server.url(database), "inspect")).toMatch(/^store.missing/);
      await open(server.url(database));
      await server.sql("INSERT INTO store_format VALUES (999)", database);
      expect(await refusalOf(server.url(database))).toMatch(/^store.too-new .*Upgrade Waybill/);
      await server.sql("DROP TABLE store_format", database);
      expect(await refusalOf(server.url(database))).toMatch(/^store.foreign/);
      const latin = await server.newDatabase("OWNER app ENCODING LATIN1 TEMPLATE template0");
      expect(await refusalOf(server.url(latin))).toMatch(/^store.encoding .*UTF8/);
    });

    test("a server before version 15 is refused", () => {
      const check = (version: number) => () => checkServer(serverAt(server.url("old")), { version, encoding: "UTF8" });
      expect(check(14)).toThrow("on PostgreSQL 14, and Waybill needs 15 or later");
      expect(check(15)).not.toThrow();
    });
  });

  describe("commits", () => {
    test("take one round trip without keys and two with, whatever their size", async () => {
      const { a, proxy } = await raceTrack(server);
      await a.commit([]);
      const wire = proxy.latest("commits");
      const tripsOf = async (publish: ReturnType<typeof many>) => {
        wire.roundTrips = 0;
        await a.commit([{ publish }], { claims: [{ queue: port, limit: 50 }] });
        return wire.roundTrips;
      };
      expect(await tripsOf(many(50, () => port))).toBe(1);
      expect(await tripsOf(many(50, (at) => ({ queue: port, key: `k${at}` })))).toBe(2);
    });

    test("are synchronous though the server's default is not, and outlive its crash", async () => {
      const node = await Driver.open(await open(server.url(await server.newDatabase())));
      await node.publish(aMessage("before", port));
      await server.crash();
      await expect(node.session.beat()).rejects.toMatchObject({ code: "store.unreachable" });
      await expect(node.publish(aMessage("away", port))).rejects.toMatchObject({ code: "store.unreachable" });
      await server.start();
      await node.publish(aMessage("after", port));
      expect(textsOf(await node.claim(port))).toEqual(["before", "after"]);
    });

    test("do not hang on a database that has frozen", async () => {
      const { a, proxy } = await raceTrack(server);
      await Promise.all([a.commit([]), a.session.beat()]);
      proxy.freeze();
      expect(await Promise.allSettled([a.publish(aMessage("a", port)), a.session.beat()])).toMatchObject([
        { reason: { code: "store.unknown" } },
        { reason: { code: "store.unreachable", message: expect.stringContaining("no answer in 5 s") } },
      ]);
      proxy.thaw();
      expect(await a.session.settle(a.batchNumber)).toBeUndefined();
      await a.session.beat();
    });

    test("read no more of a large table than they need, with plans that were made while it was empty", async () => {
      const { a, b, sql } = await raceTrack(server);
      const targets = (prefix: string) => (at: number) =>
        at % 2 ? prefix : { queue: prefix, key: `${prefix}${at % 400}` };
      const work = async () => {
        await a.publish(...many(4, targets(port)), aMessage("shared", port, port));
        await a.end(...(await a.claim(port)));
      };
      await sql("VACUUM ANALYZE");
      for (let round = 0; round < 8; round++) await work();
      await b.publish(...many(5_000, targets("send:Stopped")));
      await work();
      await Promise.all([a.session.close(), b.session.close()]);

      // A connection reports what it has read when it ends.
      await until(async () => {
        expect(
          await sql(
            "SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE '%commits'",
          ),
        ).toEqual([]);
        const [{ inserted }] = await sql(
          "SELECT n_tup_ins::int AS inserted FROM pg_stat_user_tables WHERE relname = 'messages'",
        );
        expect(inserted).toBe(5_045);
      });
      const [{ read }] = await sql(`
        SELECT ((SELECT sum(seq_tup_read) FROM pg_stat_user_tables) + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes))::int AS read`);
      expect(read).toBeLessThan(2_500);
    });

    test("leave dead rows that a sweep makes room of", async () => {
      const { a, store, sql } = await raceTrack(server);
      const { handedOver } = await a.commit([{ publish: many(3_000, () => port) }], { handOver: true });
      await a.end(...handedOver);
      await a.session.close();
      let now = Date.now();
      await until(async () => {
        await sweepAll(store, (now += 60_000));
        const vacuumed = await sql("SELECT relname FROM pg_stat_user_tables WHERE vacuum_count > 0 ORDER BY 1");
        expect(vacuumed).toEqual([{ relname: "deliveries" }, { relname: "messages" }]);
      });
    });
  });
});
