import { expect, test } from "vitest";
import { handlerOf, localServices } from "../../base/index.ts";
import { databasesInThread, selectRows, updateRows } from "../../databases/index.ts";
import { testDatabase } from "../../databases/test-support/test-database.ts";
import { describeOnPostgres } from "../../stores/test-support/postgres-server.ts";
import { openShop, policyOf } from "../test-support/policies.ts";
import { DataConnection } from "./data-connection.ts";
import { objectFact } from "./typed-facts.ts";

const setUp = `CREATE TABLE customers (id int PRIMARY KEY, credit numeric(9,2), orders int);
  INSERT INTO customers SELECT n, n * 10.5, 0 FROM generate_series(1, 1000) n; UPDATE customers SET credit = NULL WHERE id = 9`;

const head = `policy Credit 1.0
fact order: object Order customer: int amount: decimal isApproved: bool
fact customer: row Shop Customers Id: int Credit: decimal Orders: int
`;
const approve = `rule Approve when order.customer == customer.Id and order.amount <= customer.Credit
  then order.isApproved = true customer.Orders = customer.Orders + 1
`;

const callers = `using System.Data; using System.Data.SqlClient; using Microsoft.RuleEngine;
public class Callers {
  public static void Connected() {
    var connection = new DataConnection("Shop", "Customers", new SqlConnection("Initial Catalog=Shop;Data Source=(local)"));
    new Policy("Credit").Execute(connection);
    connection.Update();
  }
  public static string InMemory() {
    var table = new DataSet("Shop").Tables.Add("Customers");
    table.Columns.Add("Id", typeof(int)); table.Columns.Add("Credit", typeof(decimal));
    table.Rows.Add(1, 5m); table.Rows.Add(2, 7m);
    new Policy("Credit").Execute(new object[] { new TypedDataTable(table) });
    new Policy("Credit").Execute(new TypedDataRow(table.Rows[1]));
    return table.Rows[0]["Credit"] + " " + table.Rows[1]["Credit"];
  }
}`;
const double = {
  "Callers.cs": callers,
  "Credit.rules": `${head}rule Double when customer.Id == 2 then customer.Credit = customer.Credit * 2`,
};

test("BRE-01 a DataTable's rows are facts, and so is one DataRow", async () => {
  expect((await openShop(double)).call("Callers", "InMemory")).toBe("5 28");
});

describeOnPostgres("rows of a database", (server) => {
  async function open() {
    const { url, rows } = await testDatabase(server, setUp);
    const real = databasesInThread(() => [{ name: "Shop", sandboxUrl: url }], undefined);
    const fetched: number[] = [];
    const handlers = [
      handlerOf(updateRows, (request) => real.call(updateRows, request)),
      handlerOf(selectRows, (request) => {
        const answer = real.call(selectRows, request);
        fetched.push(answer.rows.length);
        return answer;
      }),
    ];
    return {
      rows,
      fetched,
      handlers,
      connection: new DataConnection({ dataSet: "Shop", table: "Customers" }, localServices(handlers)),
    };
  }
  const orders = (...customers: number[]) =>
    customers.map((customer) => objectFact("Order", { customer, amount: 50, isApproved: false }));

  test("BRE-01 only the rows that rules can join with are fetched, and changes are written by update", async () => {
    const { connection, fetched, rows } = await open();
    const facts = orders(4, 7, 7, 9, 5000);
    policyOf(head + approve).execute([connection, ...facts]);
    expect(facts.map(({ value }) => value.isApproved)).toEqual([false, true, true, false, false]);
    expect(fetched).toEqual([1, 1, 1, 0]);
    expect(await rows("SELECT id FROM customers WHERE orders > 0")).toEqual([]);
    connection.update();
    expect(await rows("SELECT id, orders FROM customers WHERE orders > 0")).toEqual([["7", "2"]]);
  });

  test("an updated fact fetches its new row, and a rule that can use any row fetches them all", async () => {
    const { connection, fetched } = await open();
    const move = "rule Move priority 1 when order.customer == 1 then order.customer = 8 update order";
    expect(policyOf(head + approve + move).execute([connection, ...orders(1)]).fired).toEqual(["Move", "Approve"]);
    expect(policyOf(`${head}rule Rich when customer.Credit > 10480 then`).execute([connection]).fired).toHaveLength(2);
    expect(fetched).toEqual([1, 1, 1000]);
  });

  test("C# gives a policy a DataConnection", async () => {
    const { handlers, rows } = await open();
    (await openShop(double, handlers)).call("Callers", "Connected");
    expect(await rows("SELECT credit FROM customers WHERE id = 2")).toEqual([["42.00"]]);
  });
});
