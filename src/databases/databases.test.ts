import fc from "fast-check";
import { expect, test } from "vitest";
import { describeError } from "../base/index.ts";
import { parseAddress } from "./address.ts";
import { Databases } from "./databases.ts";
import { parseName, tokensOf } from "./sql-text.ts";

test.each([
  ["mssql://db1//Orders?InboundId=x", { kind: "mssql", server: "db1", database: "Orders", instance: undefined }],
  ["mssql://db1:1444/SHOP/Orders?", { port: 1444, instance: "SHOP", database: "Orders" }],
  ["SQL://./Orders/", { server: "localhost", database: "Orders" }],
  ["postgres://a%40b:p%3Aw@[::1]:6/x", { kind: "postgres", user: "a@b", password: "p:w", server: "::1", port: 6 }],
  [
    `Provider=SQLOLEDB.1; data source = tcp:db1\\SHOP,1444;Initial Catalog=Orders;User ID=sa;PWD="a;""b"`,
    { server: "db1", instance: "SHOP", port: 1444, database: "Orders", user: "sa", password: 'a;"b' },
  ],
  ["Driver={SQL Server};Server=(local);Database=Orders;Uid=sa;Pwd={a;b};", { server: "localhost", password: "a;b" }],
  ["File Name=C:\\Links\\Orders.udl", { database: "Orders" }],
])("reads the address %s", (text, address) => expect(parseAddress(text)).toMatchObject(address));

test("any text is read or refused, and tokens lose nothing", () => {
  const pieces = ["mssql://", "%", "@", ":", "/", "=", ";", "'", '"', "[", "]", "$$", "--", "/*", "Server", "é", "\n"];
  const texts = fc.array(fc.constantFrom(...pieces)).map((list) => list.join(""));
  fc.assert(
    fc.property(texts, (text) => {
      parseAddress(text);
      parseName(text);
      return tokensOf(text).reduce((all, { written }) => all + written, "") === text;
    }),
    { seed: 8, numRuns: 500 },
  );
});

const entries = [
  {
    name: "Crm",
    url: "postgres://app:pw@pg/crm",
    replaces: ["Server=old;Database=Sales"],
    sandboxUrl: "postgres://t@t/t",
  },
  { name: "Northwind", url: "postgres://pg/northwind", user: "app", password: "pw" },
];

test.each([
  ["crm", "Crm"],
  ["mssql://OLD:1433//sales?InboundId=x", "Crm"],
  ["Integrated Security=SSPI;Initial Catalog=Northwind;Data Source=(local)", "Northwind"],
  ["DSN=northwind", "Northwind"],
  ["Server=other;Database=Hr;UID=sa;PWD=x", "mssql://other//Hr"],
  ["postgres://me@elsewhere/northwind", "postgres://elsewhere/northwind"],
])("%s means %s", (reference, name) => expect(new Databases(entries).resolve(reference).name).toBe(name));

function refusal(databases: Databases, reference: string) {
  try {
    return databases.resolve(reference).name;
  } catch (error) {
    return describeError(error);
  }
}

test("what has no address or login is refused by name, without its password", () => {
  const databases = new Databases(entries);
  expect(refusal(databases, "Hr")).toMatch(/Hr has no address.*databases: Hr/);
  expect(refusal(databases, "Server=a;Database=Hr;Trusted_Connection=yes")).toMatch(/Windows authentication/);
  expect(refusal(databases, "Sever=a;PWD=s3cret")).not.toContain("s3cret");
});

test("a port's login serves an address that has none, and its password goes to no other user", () => {
  const databases = new Databases([
    { name: "Crm", url: "postgres://app@pg/crm" },
    { name: "Hr", sandboxUrl: "postgres://t@t/t" },
  ]);
  const login = { user: "old", password: "pw" };
  expect(databases.resolve("mssql://db1//Hr", login).address).toMatchObject({ server: "db1", ...login });
  expect(databases.resolve("mssql://db1//Crm", login).address).toMatchObject({ user: "app", password: undefined });
});

test("a sandbox reaches only a sandboxUrl", () => {
  const databases = new Databases(entries, { isSandbox: true });
  expect(databases.resolve("Server=old;Database=Sales").address).toMatchObject({ server: "t", user: "t" });
  for (const reference of ["Northwind", "Server=other;Database=Hr;UID=sa;PWD=x", "postgres://app:pw@pg/hr"])
    expect(refusal(databases, reference)).toMatch(/^No connection is given for the database/);
});
