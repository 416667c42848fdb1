import { expect, test, vi } from "vitest";
import { handlerNamed, openSession, workInSession } from "../base/index.ts";
import { describeOnPostgres } from "../stores/test-support/postgres-server.ts";
import { Databases } from "./databases.ts";
import { databasesInThread } from "./own-thread.ts";
import { callRoutine } from "./routines.ts";
import { databaseHandlers, lookUpRow, selectRows, updateRows } from "./services.ts";
import { testDatabase } from "./test-support/test-database.ts";

const customers = `
  CREATE TABLE customers (id int PRIMARY KEY, "Name" text, city text);
  INSERT INTO customers VALUES (1, 'Ada', 'London'), (2, 'O''Neil', NULL)`;

function asking(databases: Databases, gone = new AbortController().signal) {
  const handlers = databaseHandlers(databases);
  return async (service, request) => handlerNamed(handlers, service.name).answer(request, { gone });
}

describeOnPostgres("databases on PostgreSQL", (server) => {
  test("values come as XML Schema writes them, with every digit", async () => {
    const { rows } = await testDatabase(server);
    const values = `true, 9007199254740993, 12345678901234567890.10, date '2024-07-12',
      timestamp '2024-07-12 10:35:08.123456', timestamptz '2024-07-12 10:00+02', '\\x00ff'::bytea, NULL`;
    expect((await rows(`SET timezone = 'UTC'; SELECT ${values}`))[0].join()).toBe(
      "true,9007199254740993,12345678901234567890.10,2024-07-12T00:00:00,2024-07-12T10:35:08.123456,2024-07-12T08:00:00+00:00,AP8=,",
    );
  });

  test("a database's own way of writing dates and bytes changes no value", async () => {
    const { databases, rows, asSuperuser, name } = await testDatabase(server);
    await asSuperuser(
      `ALTER DATABASE ${name} SET DateStyle = 'German'; ALTER DATABASE ${name} SET bytea_output = 'escape'`,
    );
    const query = "SELECT date '12.07.2024', 'abcd'::bytea";
    expect(await rows(query)).toEqual([["2024-07-12T00:00:00", "YWJjZA=="]]);
    await (await databases.open("Shop").take()).release(true);
    expect(await rows(query)).toEqual([["2024-07-12T00:00:00", "YWJjZA=="]]);
  });

  test("a database's name may hold symbols", async () => {
    await server.sql('CREATE DATABASE "sales$eu & 100%" OWNER app');
    const { rows } = await testDatabase(server, "", { url: server.url(encodeURIComponent("sales$eu & 100%")) });
    expect(await rows("SELECT current_database()")).toEqual([["sales$eu & 100%"]]);
  });

  test("a wrong password is tried once, however many ask", async () => {
    const { rows, asSuperuser } = await testDatabase(server, "", { user: "late", password: "pw" });
    const codeOf = () => rows("SELECT 1").catch(({ code }) => code);
    expect(await Promise.all([codeOf(), codeOf()])).toEqual(Array(2).fill("database.login-refused"));
    await asSuperuser("CREATE ROLE late LOGIN PASSWORD 'pw'");
    expect(await codeOf()).toBe("database.login-refused");
  });

  test("a command may have @parameters, [names] and several statements", async () => {
    const { databases } = await testDatabase(server, customers);
    const text = `UPDATE [Customers] SET city = @City WHERE id = @id; -- @no;
      SELECT city, '@x;[y]', (ARRAY[id])[1], @at::timestamp FROM customers WHERE id = @ID;`;
    const parameters = [
      { name: "city", value: "'; DROP TABLE customers; --" },
      { name: "id", value: "2" },
      { name: "at", value: "2024-07-12T01:00:00.5+02:00", type: "dateTime" },
    ];
    const { sets, affected } = await databases.open("Shop").use((session) => session.run(text, parameters));
    expect(affected).toEqual([1]);
    expect(sets[0].rows).toEqual([["'; DROP TABLE customers; --", "@x;[y]", "2", "2024-07-11T23:00:00.5"]]);
  });

  test("MAP-41 tables and columns are found in any letter case, and no input becomes SQL", async () => {
    const ask = asking((await testDatabase(server, customers)).databases);
    const lookUp = (column, value, table = "[dbo].[CUSTOMERS]") =>
      ask(lookUpRow, { database: "shop", table, column, value });
    expect((await lookUp("name", "O'Neil")).rows).toEqual([["2", "O'Neil", null]]);
    expect((await lookUp("Name + '|' + City", "Ada|London")).rows).toHaveLength(1);
    expect((await lookUp("name", "' OR ''='")).rows).toEqual([]);
    await expect(lookUp("id", "")).rejects.toMatchObject({ code: "database.bad-value" });
    await expect(lookUp("citty", "")).rejects.toMatchObject({ hint: "Did you mean city?" });
    await expect(lookUp("version()", "")).rejects.toMatchObject({ code: "database.unsafe-clause" });
    await expect(lookUp("id", "1", "customers; SELECT 1")).rejects.toMatchObject({ code: "database.no-such-name" });

    const table = { database: "Shop", table: "Customers" };
    expect(await ask(updateRows, { ...table, set: { City: "Cork" }, where: { city: null } })).toBe(1);
    expect(await ask(selectRows, { ...table, where: { ID: "2" } })).toMatchObject({
      rows: [["2", "O'Neil", "Cork"]],
      key: ["id"],
    });
  });

  test("procedures and functions take named values, defaults and tables", async () => {
    const { databases } = await testDatabase(
      server,
      `CREATE TYPE item AS (qty int, price numeric);
       CREATE PROCEDURE double(n int, OUT twice int) LANGUAGE sql AS 'SELECT n * 2';
       CREATE FUNCTION total(lines item[], extra int DEFAULT 1) RETURNS int LANGUAGE sql
         AS 'SELECT sum(qty * price) + extra FROM unnest(lines)'`,
    );
    const call = (name, given) => databases.open("Shop").use((session) => callRoutine(session, { name }, given));
    expect(await call("Double", [{ name: "N", value: "4" }])).toMatchObject({ sets: [], outputs: { twice: "8" } });
    const rows = [Object.entries({ Qty: "2", Price: "3" }), Object.entries({ Qty: "1", Price: "5" })];
    expect((await call("total", [{ name: "lines", value: null, rows }])).returnValue).toBe(12);
    await expect(call("double", [{ name: "m", value: "1" }])).rejects.toThrow('has no parameter "m"');
  });

  test("connections are pooled, and made again after they are cut", async () => {
    const { rows, asSuperuser, name } = await testDatabase(server, "", { poolSize: 2 });
    const ids = await Promise.all(Array.from({ length: 20 }, () => rows("SELECT pg_backend_pid()")));
    expect(new Set(ids.flat(2)).size).toBe(2);
    await expect(rows("SELECT pg_terminate_backend(pg_backend_pid())")).rejects.toMatchObject({
      code: "database.unreachable",
    });
    await asSuperuser(
      `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '${name}' AND usename = 'app'`,
    );
    await vi.waitFor(async () => expect(await rows("SELECT 1")).toEqual([["1"]]));
  });

  test("a wrong password and a slow command are named", async () => {
    const { url } = await testDatabase(server);
    const run = (entry, text) => {
      const databases = new Databases([{ name: "Shop", url, ...entry }]);
      return databases
        .open("Shop")
        .use((session) => session.run(text))
        .finally(() => databases.close());
    };
    await expect(run({ password: "wrong" }, "")).rejects.toThrow(/Shop refused the login: password authentication/);
    await expect(run({}, "SET statement_timeout = 1; SELECT pg_sleep(9)")).rejects.toThrow(/statement timeout/);
  });

  test("what a worker held when it ended is rolled back and given back", async () => {
    const { databases, rows } = await testDatabase(server, customers, { poolSize: 1 });
    const worker = new AbortController();
    const ask = asking(databases, worker.signal);
    const session = await ask(openSession, "Shop");
    await ask(workInSession, { session, act: "begin", isolation: "serializable" });
    await ask(workInSession, { session, act: "run", text: "DELETE FROM customers", parameters: [] });
    worker.abort();
    expect(await rows("SELECT count(*) FROM customers")).toEqual([["2"]]);
  });

  test("a command with no node blocks for its answer, and reaches only what is given for a sandbox", async () => {
    const { url } = await testDatabase(server, customers);
    const services = databasesInThread(() => [
      { name: "Shop", sandboxUrl: url },
      { name: "Live", url },
    ]);
    expect(services.call(selectRows, { database: "Shop", table: "customers", limit: 1 }).rows).toHaveLength(1);
    expect(() => services.call(selectRows, { database: "Live", table: "customers" })).toThrow(/database Live/);
  });
});
