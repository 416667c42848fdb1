import { expect, test } from "vitest";
import { testDatabase } from "../../databases/test-support/test-database.ts";
import { describeOnPostgres } from "../../stores/test-support/postgres-server.ts";
import { receiveChecks } from "../conformance/checks.ts";
import { until } from "../conformance/test-node.ts";
import { keepReceiving } from "../remote/test-support/suites.ts";
import { conforms, endpointOf, testNode, textsOf } from "../test-support/rigs.ts";
import { sqlAdapter } from "./sql-adapter.ts";

const sql = "http://schemas.microsoft.com/Sql/2008/05/";
const orders = (count: number) => `
  CREATE TABLE orders (id serial PRIMARY KEY, status int DEFAULT 1, note text, at timestamp DEFAULT '2024-07-12 10:35');
  INSERT INTO orders (note) SELECT NULL FROM generate_series(1, ${count})`;
const taking = (columns: string) =>
  `SELECT ${columns} FROM orders WHERE status = 1 ORDER BY id; UPDATE orders SET status = 2 WHERE status = 1`;

describeOnPostgres("polling", (server) => {
  async function rig(setUp: string) {
    const database = await testDatabase(server, setUp);
    const endpoint = (settings) =>
      endpointOf(sqlAdapter.receive, { database: database.url, pollEvery: "5ms", ...settings });
    const count = async (from: string) => Number((await database.rows(`SELECT count(*) FROM ${from}`))[0][0]);
    return { ...database, endpoint, count };
  }

  async function polledOnce(settings, setUp = orders(2)) {
    const [node, { endpoint }] = [await testNode(), await rig(setUp)];
    const stop = await node.receive(endpoint(settings));
    await stop();
    return node;
  }

  for (const exactlyOnce of [true, false]) {
    conforms(`SQL receive with exactlyOnce ${exactlyOnce}`, receiveChecks, async () => {
      const { endpoint, rows, count } = await rig("CREATE TABLE outbox (id serial, body bytea)");
      return {
        endpoint: endpoint({ statement: "DELETE FROM outbox RETURNING body", format: "value", exactlyOnce }),
        async deliver(content) {
          const [[id]] = await rows(`INSERT INTO outbox (body) VALUES ('\\x${content.toString("hex")}') RETURNING id`);
          await until(async () => (await count(`outbox WHERE id = ${id}`)) === 0);
          if (exactlyOnce) await until(async () => (await count("waybill_claims")) === 0);
        },
      };
    });
  }

  test("ADP-27 TypedPolling has the inbound id in its namespace, and nil for null", async () => {
    const node = await polledOnce({ statement: taking('id AS "Order Id", note, at'), inboundId: "New" }, orders(1));
    expect(textsOf(node)).toEqual([
      `<TypedPolling xmlns="${sql}TypedPolling/New"><TypedPollingResultSet0><TypedPollingResultSet0>` +
        '<Order_x0020_Id>1</Order_x0020_Id><note xsi:nil="true" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"/>' +
        "<at>2024-07-12T10:35:00Z</at></TypedPollingResultSet0></TypedPollingResultSet0></TypedPolling>",
    ]);
  });

  test.each(["UPDATE orders SET status = 2 WHERE status = 1", "DELETE FROM orders"])(
    "%s gives no rows, so it is rolled back",
    async (statement) => {
      const [node, { endpoint, count }] = [await testNode(), await rig(orders(2))];
      const faults = await keepReceiving(node, endpoint({ statement }));
      await until(() => faults.length > 0);
      expect([faults[0], await count("orders WHERE status = 1")]).toEqual(["sql.no-result", 2]);
    },
  );

  test("ADP-27 Polling gives a DataSet", async () => {
    const [text] = textsOf(await polledOnce({ statement: taking("id, note"), format: "dataSet" }));
    expect(text).toContain(`<Polling xmlns="${sql}Polling/"><PolledData><DataSet `);
    expect(text).toContain('<xs:element minOccurs="0" name="id" type="xs:int"/>');
    expect(text).toContain('<NewDataSet xmlns=""><NewTable><id>1</id></NewTable><NewTable><id>2</id></NewTable></');
  });

  test.each([
    ["ADP-27", "xml", '<ns0:Orders xmlns:ns0="urn:a"><o>1</o><o>2</o></ns0:Orders>'],
    ["ADP-29", "sqlXml", '<Orders xmlns="urn:a"><o>1</o><o>2</o></Orders>'],
  ])("%s %s wraps what the database wrote", async (_, format, expected) => {
    const settings = { statement: taking("xmlelement(name o, id)"), format, root: "Orders", namespace: "urn:a" };
    expect(textsOf(await polledOnce(settings))).toEqual([expected]);
  });

  test("ADP-27 the statement runs only if data is available, and no rows make no message", async () => {
    expect((await polledOnce({ available: "SELECT 0", statement: "SELECT 1/0" })).stored).toEqual([]);
    expect((await polledOnce({ available: "SELECT 1", statement: taking("id") }, orders(0))).stored).toEqual([]);
    expect(
      (await polledOnce({ available: "SELECT count(*) FROM orders", statement: taking("id") })).stored,
    ).toHaveLength(1);
  });

  test("ADP-20 a body path takes the message out of a row", async () => {
    const settings = {
      statement: taking("'<a/>' AS doc"),
      bodyPath: "//*[local-name()='doc']",
      bodyEncoding: "string",
    };
    expect(textsOf(await polledOnce({ ...settings, rowsPerMessage: 1 }))).toEqual(["<a/>", "<a/>"]);
  });

  test("a row that XML cannot carry is suspended with its values, and holds up no other", async () => {
    const setUp = `${orders(2)}; UPDATE orders SET note = chr(1) WHERE id = 1`;
    const { stored } = await polledOnce({ statement: taking("id, note"), rowsPerMessage: 1 }, setUp);
    expect(stored.map(({ fault }) => fault?.message)).toEqual([expect.stringContaining("U+0001"), undefined]);
    expect(JSON.parse(stored[0].bytes)[0].rows).toEqual([["1", "\u0001"]]);
  });

  test("F23 two pollers take each of 10,000 rows once, while more arrive", async () => {
    const { endpoint, count, rows } = await rig(orders(5_000));
    const some = "id IN (SELECT id FROM orders WHERE status = 1 ORDER BY id LIMIT 250)";
    const statement = `SELECT id FROM orders WHERE ${some}; UPDATE orders SET status = 2 WHERE ${some}`;
    const nodes = [await testNode(), await testNode()];
    const stops = await Promise.all(
      nodes.map((node) => node.receive(endpoint({ statement, format: "value", pollWhileFound: true }))),
    );
    for (let n = 0; n < 50; n++) await rows("INSERT INTO orders (note) SELECT NULL FROM generate_series(1, 100)");
    await until(async () => (await count("orders WHERE status = 1")) + (await count("waybill_claims")) === 0);
    await Promise.all(stops.map((stop) => stop()));
    const ids = nodes.flatMap(textsOf);
    expect([ids.length, new Set(ids).size]).toEqual([10_000, 10_000]);
  });

  test("F23 a claim that was cut off half stored is finished by the next start, and doubles nothing", async () => {
    const [node, { endpoint, count, rows }] = [await testNode(), await rig(orders(4))];
    const location = endpoint({ statement: taking("id, clock_timestamp()"), rowsPerMessage: 1 });
    const usual = node.aroundCommit;
    node.aroundCommit = (commit) =>
      node.stored.length < 2 ? commit() : Promise.reject(new Error("The store is away."));
    const stop = await node.receive(location);
    await until(() => node.stored.length === 2);
    await stop();
    expect([await count("orders WHERE status = 2"), await count("waybill_claims")]).toEqual([4, 1]);

    node.aroundCommit = usual;
    await rows("INSERT INTO orders DEFAULT VALUES");
    await node.receive(location);
    await until(() => node.stored.length >= 5 && node.receipts.size === 0);
    expect(
      textsOf(node)
        .map((text) => /<id>(\d)/.exec(text)![1])
        .sort(),
    ).toEqual(["1", "2", "3", "4", "5"]);
  });

  test("F23 rows whose claim fails at its commit are not published", async () => {
    const setUp = `${orders(2)}; ALTER TABLE orders ADD UNIQUE (note) DEFERRABLE INITIALLY DEFERRED`;
    const [node, { endpoint }] = [await testNode(), await rig(setUp)];
    const statement = "UPDATE orders SET status = 2, note = 'same' RETURNING id";
    await expect(node.receive(endpoint({ statement }))).rejects.toThrow(/duplicate key/);
    expect(node.stored).toEqual([]);
  });

  test("a login that cannot make the table of claims is told what to do", async () => {
    const [node, { endpoint, asSuperuser }] = [await testNode(), await rig(orders(1))];
    await asSuperuser("ALTER SCHEMA public OWNER TO postgres");
    await expect(node.receive(endpoint({ statement: taking("id") }))).rejects.toMatchObject({
      code: "sql.no-claims-table",
      hint: expect.stringMatching(/CREATE TABLE waybill_claims.*exactlyOnce: false/),
    });
  });
});
