import { expect, test } from "vitest";
import { databasesInThread } from "../src/databases/index.ts";
import { testDatabase } from "../src/databases/test-support/test-database.ts";
import { call, helper } from "../src/dotnet/test-support/harness.ts";
import { describeOnPostgres } from "../src/stores/test-support/postgres-server.ts";

const shop = `
  CREATE TABLE customers (id int PRIMARY KEY, name text, credit numeric(9,2), since timestamp, active bool, tag uuid);
  INSERT INTO customers VALUES
    (1, 'Ada', 10.50, '2024-07-12 10:35:08', true, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'), (2, 'Bo', NULL, NULL, NULL, NULL);
  CREATE PROCEDURE add_credit(who int, amount numeric, INOUT total numeric) LANGUAGE sql
    AS 'UPDATE customers SET credit = credit + amount WHERE id = who RETURNING credit'`;

describeOnPostgres("System.Data in C#", (server) => {
  async function open(body: string, connection = "Integrated Security=SSPI;Initial Catalog=Shop;Data Source=(local)") {
    const { url, rows } = await testDatabase(server, shop);
    const code = `using System; using System.Data; using System.Data.Common; using System.Data.SqlClient;
      using System.Linq; using System.Xml;
      public static class Helper {
        static SqlConnection Open() { var c = new SqlConnection("${connection}"); c.Open(); return c; }
        public static string Run() { ${body} }
      }`;
    const services = databasesInThread(() => [{ name: "Shop", sandboxUrl: url, poolSize: 3, timeout: 5_000 }]);
    const type = await helper({ "Helper.cs": code }, "Helper", { services });
    return { run: () => call(type, "Run"), rows };
  }
  const result = async (body: string) => (await open(body)).run();

  test("a reader gives typed values, nulls and several results", async () => {
    expect(
      await result(`using (var c = Open()) using (var command = c.CreateCommand()) {
        command.CommandText = "SELECT * FROM Customers WHERE Id >= @id ORDER BY Id; SELECT count(*) FROM [Customers]";
        command.Parameters.Add("@id", SqlDbType.Int).Value = 1;
        SqlDataReader r = command.ExecuteReader();
        r.Read();
        string text = r.GetInt32(0) + "|" + (string)r["NAME"] + "|" + r.GetDecimal(2) * 2 + "|" + r.GetDateTime(3).Year
          + "|" + r[4] + "|" + r.GetGuid(r.GetOrdinal("tag")).ToString("N").Length;
        r.Read();
        text += "|" + r.IsDBNull(2) + (r["credit"] == DBNull.Value) + r.Read() + r.NextResult() + r.Read();
        return text + Convert.ToInt32(r[0]) + c.State; }`),
    ).toBe("1|Ada|21.00|2024|True|32|TrueTrueFalseTrueTrue2Open");
  });

  test("parameters keep their values and stay data", async () => {
    const { run, rows } = await open(`IDbCommand general = Open().CreateCommand();
      var command = (SqlCommand)general;
      command.CommandText = "INSERT INTO customers VALUES (3, @name, @credit, @since, @active, @tag)";
      command.Parameters.AddWithValue("name", "'); --");
      command.Parameters.AddWithValue("@credit", 1.25m);
      command.Parameters.Add(new SqlParameter("@since", new DateTime(2024, 1, 2, 3, 4, 5)));
      command.Parameters.AddRange(new[] { new SqlParameter("@active", false), new SqlParameter("@tag", DBNull.Value) });
      return general.ExecuteNonQuery().ToString();`);
    expect(run()).toBe("1");
    expect(await rows("SELECT * FROM customers WHERE id = 3")).toEqual([
      ["3", "'); --", "1.25", "2024-01-02T03:04:05", "false", null],
    ]);
  });

  test("a procedure gives its outputs, and XML comes as a reader", async () => {
    expect(
      await result(`var command = new SqlCommand("[dbo].[Add_Credit]", Open()) { CommandType = CommandType.StoredProcedure };
        command.Parameters.AddWithValue("@who", 1);
        command.Parameters.AddWithValue("@amount", 2);
        command.Parameters.Add("@total", SqlDbType.Decimal).Direction = ParameterDirection.Output;
        command.ExecuteNonQuery();
        var text = ((decimal)command.Parameters["@total"].Value).ToString();
        XmlReader xml = new SqlCommand("SELECT xmlelement(name c, name) FROM customers ORDER BY id", Open()).ExecuteXmlReader();
        for (xml.Read(); !xml.EOF; ) text += xml.ReadOuterXml();
        return text + (new SqlCommand("SELECT 1 WHERE false", Open()).ExecuteScalar() == null);`),
    ).toBe("12.50<c>Ada</c><c>Bo</c>True");
  });

  test("a transaction commits or rolls back, and a failure is a SqlException", async () => {
    const { run, rows } = await open(`var c = Open();
      using (var t = c.BeginTransaction(IsolationLevel.Serializable)) {
        new SqlCommand("DELETE FROM customers WHERE id = 2", c, t).ExecuteNonQuery();
        t.Commit();
      }
      var second = c.BeginTransaction();
      try {
        new SqlCommand("INSERT INTO customers (id) VALUES (7)", c, second).ExecuteNonQuery();
        new SqlCommand("INSERT INTO customers (id) VALUES (1)", c, second).ExecuteNonQuery();
      } catch (SqlException e) { second.Rollback(); return e.Number + " " + (e is DbException); }
      return "";`);
    expect(run()).toBe("2627 True");
    expect(await rows("SELECT id FROM customers")).toEqual([["1"]]);
  });

  test("an adapter fills a DataSet, and writes its changes back", async () => {
    const { run, rows } =
      await open(`var adapter = new SqlDataAdapter("SELECT id, name, credit FROM customers ORDER BY id", "Shop");
      var set = new DataSet("Shop");
      int count = adapter.Fill(set, "Customers");
      DataTable table = set.Tables["customers"];
      foreach (DataRow row in table.Rows) if (row.IsNull("credit")) row["Credit"] = "7";
      adapter.UpdateCommand = new SqlCommand("UPDATE customers SET credit = @credit WHERE id = @id", Open());
      adapter.UpdateCommand.Parameters.Add("@credit", SqlDbType.Money, 0, "credit");
      adapter.UpdateCommand.Parameters.Add("@id", SqlDbType.Int, 0, "id");
      count += adapter.Update(set, "Customers");
      table.Rows[0].Delete();
      return count + " " + table.AsEnumerable().Sum(row => row.Field<decimal>("credit")) + set.GetXml();`);
    expect(run().replace(/\r\n */g, "")).toBe(
      "3 7<Shop><Customers><id>2</id><name>Bo</name><credit>7</credit></Customers></Shop>",
    );
    expect(await rows("SELECT sum(credit) FROM customers")).toEqual([["17.50"]]);
  });

  test("connections that are never closed neither drain the pool nor keep their locks", async () => {
    const { run, rows } = await open(`for (int n = 0; n < 10; n++) new SqlCommand("SELECT 1", Open()).ExecuteScalar();
      var c = Open();
      return new SqlCommand("DELETE FROM customers", c, c.BeginTransaction()).ExecuteNonQuery().ToString();`);
    expect(run()).toBe("2");
    expect(await rows("UPDATE customers SET name = '' RETURNING id")).toHaveLength(2);
  });

  test("a database with no connection fails by name, past any catch", async () => {
    const { run } = await open(
      `try { Open(); } catch (Exception) { } return "";`,
      "Server=live;Database=Hr;UID=a;PWD=b",
    );
    expect(run).toThrow(/No connection is given for the database mssql:\/\/live\/\/Hr/);
  });
});
