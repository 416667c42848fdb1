import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { testDatabase } from "../src/databases/test-support/test-database.ts";
import { functoid } from "../src/maps/test-support/drawing.ts";
import { filesOf } from "../src/maps/test-support/running.ts";
import { describeOnPostgres } from "../src/stores/test-support/postgres-server.ts";
import { drop, eventually, instances, startServer, textsIn, waybill } from "./support/waybill.ts";

describeOnPostgres("an application with a database", (server) => {
  test("F23 rows marked as taken equal messages stored, though the node is killed between claim and store", async () => {
    const { url, rows } = await testDatabase(
      server,
      `CREATE TABLE orders (id serial PRIMARY KEY, status int DEFAULT 1);
       INSERT INTO orders (status) SELECT 1 FROM generate_series(1, 1500);
       CREATE TABLE archive (delivery text PRIMARY KEY, id int);
       CREATE TABLE waybill_claims (id varchar(36) PRIMARY KEY, location text, messages text)`,
    );
    const cwd = scratchFolder({
      "waybill.yaml": `
databases: { Shop: { url: "\${SHOP_URL}" } }
receivePorts:
  Orders:
    locations:
      New:
        adapter: sql
        database: Shop
        statement: UPDATE orders SET status = 2 WHERE id IN (SELECT id FROM orders WHERE status = 1 LIMIT 500) RETURNING id
        format: value
        pollWhileFound: true
sendPorts:
  Archive:
    filter: BTS.ReceivePortName == "Orders"
    adapter: sql
    database: Shop
    statement: INSERT INTO archive VALUES (@deliveryId, @body) ON CONFLICT DO NOTHING`,
    });
    const where = { cwd, env: { SHOP_URL: url } };
    // The first claim's messages are stored, and the commit that deletes the claim then waits until it is ended.
    await rows(`CREATE FUNCTION hang() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN PERFORM pg_sleep(600); RETURN NULL; END$$;
      CREATE CONSTRAINT TRIGGER hang AFTER DELETE ON waybill_claims INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION hang()`);
    const hanging = "FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    const first = await startServer(["run"], where);
    await eventually(async () => expect(await rows(`SELECT 1 ${hanging}`)).toHaveLength(1));
    await first.stop("SIGKILL");
    await rows(`SELECT pg_terminate_backend(pid) ${hanging}; DROP TRIGGER hang ON waybill_claims`);
    expect(await rows("SELECT count(*) FROM waybill_claims")).toEqual([["1"]]);

    const second = await startServer(["run"], where);
    const counts = "SELECT count(*), count(DISTINCT id), (SELECT count(*) FROM waybill_claims) FROM archive";
    await eventually(async () => expect((await rows(counts))[0].slice(1)).toEqual(["1500", "0"]));
    await eventually(async () => expect(await instances(where)).toEqual([]));
    expect(await rows(counts)).toEqual([["1500", "1500", "0"]]);
    expect(await second.stop()).toBe(0);
  });

  async function lookupProject() {
    const { url } = await testDatabase(server, "CREATE TABLE customers AS SELECT 1 AS id, 'Ada' AS name");
    const connection = "Provider=SQLOLEDB;Data Source=db1;Initial Catalog=Crm;Integrated Security=SSPI";
    const lookup = functoid("Database Lookup", "/S/A", connection, "Customers", "Id");
    const cwd = scratchFolder({
      ...filesOf({ links: { "/T/X": functoid("Value Extractor", lookup, "Name") } }),
      "one.xml": "<S><A>1</A></S>",
      "waybill.yaml": `
databases: { Crm: { url: "${url}" } }
receivePorts:
  In: { maps: [map.btm], locations: { In: { adapter: file, folder: in, settleFor: 0, pipeline: XMLReceive } } }
sendPorts:
  Out: { filter: BTS.ReceivePortName == "In", adapter: file, folder: out }`,
    });
    return { cwd, url };
  }

  test("MAP-41 a map's lookup runs in a node, and under `map run` only with a connection given for it", async () => {
    const { cwd, url } = await lookupProject();
    const [refused, given] = await Promise.all([
      waybill(["map", "run", "map.btm", "one.xml"], { cwd }),
      waybill(["map", "run", "map.btm", "one.xml", "--database", `Crm=${url}`], { cwd }),
    ]);
    expect(refused).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("No connection is given for the database Crm"),
    });
    expect(given.stdout).toContain("<X>Ada</X>");

    const node = await startServer(["run"], { cwd });
    drop(join(cwd, "in/1.xml"), "<S><A>1</A></S>");
    await eventually(() => expect(textsIn(join(cwd, "out"))).toEqual([expect.stringContaining("<X>Ada</X>")]));
    expect(await node.stop()).toBe(0);
  });

  test("a sandbox does not use a database's url", async () => {
    const { cwd } = await lookupProject();
    await startServer(["dev", "--sandbox", "try"], { cwd });
    drop(join(cwd, "try/in/In/1"), "<S><A>1</A></S>");
    await eventually(async () =>
      expect(await instances({ cwd }, "--store", "try/store.db")).toMatchObject([
        { status: "suspended", reason: expect.stringContaining("No connection is given for the database Crm") },
      ]),
    );
  });
});
