import { expect, test } from "vitest";
import { testDatabase } from "../../databases/test-support/test-database.ts";
import { Context, mainBody } from "../../messages/index.ts";
import { describeOnPostgres } from "../../stores/test-support/postgres-server.ts";
import { sendChecks } from "../conformance/checks.ts";
import { conforms, endpointOf, testNode } from "../test-support/rigs.ts";
import { sqlAdapter } from "./sql-adapter.ts";

const sql = "http://schemas.microsoft.com/Sql/2008/05/";
const nil = 'xsi:nil="true" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"';
const shop = `
  CREATE TABLE orders (id int GENERATED ALWAYS AS IDENTITY, customer text, total numeric CHECK (total >= 0), at timestamp);
  INSERT INTO orders (customer, total) VALUES ('Ada', 10), ('Bo', 20);
  CREATE VIEW large AS SELECT * FROM orders WHERE total > 15;
  CREATE FUNCTION orders_over(least_total numeric) RETURNS TABLE ("Customer" text) LANGUAGE sql
    AS 'SELECT customer FROM orders WHERE total > least_total';
  CREATE FUNCTION as_xml() RETURNS SETOF xml LANGUAGE sql AS 'SELECT xmlelement(name o, id) FROM orders';
  CREATE PROCEDURE add_order(who text, OUT "Id" int) LANGUAGE sql AS 'INSERT INTO orders (customer) VALUES (who) RETURNING id'`;

describeOnPostgres("sending to a database", (server) => {
  conforms("SQL send", sendChecks, async () => {
    const { url, rows, name } = await testDatabase(server, "CREATE TABLE inbox (id text PRIMARY KEY, body bytea)");
    const statement = "INSERT INTO inbox VALUES (@deliveryId, @bytes) ON CONFLICT DO NOTHING";
    return {
      endpoint: endpointOf(sqlAdapter.send, { database: url, statement }),
      arrived: async () => (await rows("SELECT body FROM inbox")).map(([body]) => Buffer.from(body, "base64")),
      setAway: (away) => server.sql(`ALTER DATABASE ${name} ALLOW_CONNECTIONS ${!away}`),
    };
  });

  async function rig() {
    const [node, { url, rows }] = [await testNode(), await testDatabase(server, shop)];
    const open = (settings) =>
      node.sender(endpointOf(sqlAdapter.send, { database: url, ...settings }), { twoWay: true });
    async function send(settings, body: string | Buffer, context?: Context) {
      const sender = await open(typeof settings === "string" ? { action: settings } : settings);
      return String(mainBody(await sender.send(node.outgoing(body, {}, context))).bytes);
    }
    const orders = async () => (await rows("SELECT id, customer, total FROM orders ORDER BY id")).join(";");
    return { node, open, send, orders, rows };
  }

  const op = (verb: string, content: string) => `<${verb} xmlns="${sql}TableOp/dbo/Orders">${content}</${verb}>`;
  const row = (customer: string, total: string | number) =>
    `<Orders><Customer>${customer}</Customer><Total>${total}</Total></Orders>`;

  test("ADP-28 Insert gives the new identities, and a value never becomes SQL", async () => {
    const { node, open, orders, rows } = await rig();
    const other = `<Orders><Id>77</Id><Customer ${nil}/><At>2024-07-12T12:00:00+02:00</At></Orders>`;
    const context = new Context().write("BTS.Operation", "Add");
    const sender = await open({ actions: { Add: "TableOp/Insert/dbo/Orders", Other: "Procedure/dbo/x" } });
    const request = op("Insert", `<Rows>${row("'); DROP TABLE orders; --", "0.10")}${other}</Rows>`);
    const reply = await sender.send(node.outgoing(request, {}, context));
    expect(String(mainBody(reply).bytes).replaceAll(/ xmlns="[^"]*Arrays"/g, "")).toBe(
      `<InsertResponse xmlns="${sql}TableOp/dbo/Orders"><InsertResult><long>3</long><long>4</long></InsertResult></InsertResponse>`,
    );
    expect(reply.context.text("WCF.Action")).toBe("TableOp/Insert/dbo/Orders/response");
    expect(await orders()).toBe("1,Ada,10;2,Bo,20;3,'); DROP TABLE orders; --,0.10;4,,");
    expect(await rows("SELECT at FROM orders WHERE id = 4")).toEqual([["2024-07-12T10:00:00"]]);
  });

  test("ADP-28 a large Insert is all or nothing", async () => {
    const { send, rows } = await rig();
    const insert = (last) =>
      send("TableOp/Insert/dbo/Orders", op("Insert", `<Rows>${row("a", 1).repeat(2_500)}${row("z", last)}</Rows>`));
    await expect(insert(-1)).rejects.toThrow(/violates check constraint/);
    await insert(1);
    expect(await rows("SELECT count(*) FROM orders")).toEqual([["2503"]]);
  });

  test("ADP-28 Select reads a table or a view", async () => {
    const { send } = await rig();
    const query =
      "<Columns>Id, [Customer]</Columns><Query>WHERE Customer IN (N'Ada', 'O''x') AND Total &lt; 15.5 ORDER BY Id DESC</Query>";
    expect(await send("TableOp/Select/dbo/Orders", op("Select", query))).toBe(
      `<SelectResponse xmlns="${sql}TableOp/dbo/Orders"><SelectResult><Orders xmlns="${sql}Types/Tables/dbo">` +
        "<Id>1</Id><Customer>Ada</Customer></Orders></SelectResult></SelectResponse>",
    );
    expect(await send("ViewOp/Select/dbo/Large", op("Select", "<Columns>*</Columns>"))).toContain(
      `<Large xmlns="${sql}Types/Views/dbo"><id>2</id><customer>Bo</customer><total>20</total><at ${nil}/></Large>`,
    );
  });

  test("ADP-28 Update and Delete count their rows", async () => {
    const { send, orders } = await rig();
    const pair = `<RowPair><After><Id>2</Id><Total>5</Total></After><Before><Id>2</Id><At ${nil}/></Before></RowPair>`;
    expect(await send("TableOp/Update/dbo/Orders", op("Update", `<Rows>${pair}</Rows>`))).toContain("<UpdateResult>1<");
    const rows = `<Rows>${row("Ada", 10)}${row("Bo", 99)}</Rows>`;
    expect(await send("TableOp/Delete/dbo/Orders", op("Delete", rows))).toContain("<DeleteResult>1<");
    expect(await orders()).toBe("2,Bo,5");
  });

  test("ADP-28 procedures and functions answer in the shape of their action", async () => {
    const { send } = await rig();
    const over = "<Orders_Over><least_total>15</least_total></Orders_Over>";
    expect(await send("TypedProcedure/dbo/Orders_Over", over)).toBe(
      `<Orders_OverResponse xmlns="${sql}TypedProcedures/dbo"><StoredProcedureResultSet0>` +
        `<StoredProcedureResultSet0 xmlns="${sql}ProceduresResultSets/dbo/Orders_Over"><Customer>Bo</Customer>` +
        "</StoredProcedureResultSet0></StoredProcedureResultSet0><ReturnValue>0</ReturnValue></Orders_OverResponse>",
    );
    expect(await send("Procedure/dbo/Orders_Over", over)).toMatch(
      /<Orders_OverResult><DataSet .*<NewTable><Customer>Bo</,
    );
    expect(await send("ScalarFunction/dbo/Orders_Over", over)).toContain("<Orders_OverResult>Bo</");
    expect(await send("TableFunction/dbo/Orders_Over", over)).toMatch(/Result><Orders_Over [^>]+><Customer>Bo</);
    expect(await send({ action: "XmlProcedure/dbo/as_xml", root: "All" }, "<as_xml/>")).toBe(
      "<All><o>1</o><o>2</o></All>",
    );
    expect(await send("Procedure/dbo/add_order", "<add_order><Who>Cy</Who></add_order>")).toContain(
      "</ReturnValue><Id>3</Id>",
    );
  });

  test("ADP-28 a composite operation is one transaction", async () => {
    const { send, orders } = await rig();
    const call = `<add_order xmlns="${sql}Procedures/dbo"><who>Cy</who></add_order>`;
    const both = (total) =>
      send(
        "CompositeOperation",
        `<Request xmlns="urn:a">${call}${op("Insert", `<Rows>${row("Di", total)}</Rows>`)}</Request>`,
      );
    await expect(both(-1)).rejects.toMatchObject({ code: "database.refused" });
    expect(await orders()).toBe("1,Ada,10;2,Bo,20");
    expect(await both(1)).toMatch(/^<RequestResponse xmlns="urn:a"><add_orderResponse .*<InsertResponse /);
  });

  test("ADP-29 updategrams and procedure calls of the older adapter", async () => {
    const { send, orders } = await rig();
    const port = { sqlXml: true, root: "Done", namespace: "urn:a" };
    const sync = '<before><Orders Id="1"/><Orders Id="2"/></before><after><Orders Total="1"/></after>';
    const gram = `<Go><sync>${sync}</sync><sync><after><Orders Customer="Cy"/></after></sync></Go>`;
    expect(await send(port, gram)).toBe('<Done xmlns="urn:a"><Success/></Done>');
    expect(await orders()).toBe("1,Ada,1;3,Cy,");
    expect(await send(port, "<Go><as_xml/></Go>")).toMatch(/^<Done xmlns="urn:a">(<o>\d<\/o>){2}<\/Done>$/);
  });

  test("ADP-20 ADP-21 a template holds the message, and a body path finds the reply", async () => {
    const { send, orders } = await rig();
    const template = '<add_order><who><bts-msg-body encoding="string"/></who></add_order>';
    const port = {
      action: "Procedure/dbo/add_order",
      template,
      bodyPath: "/*/*[local-name()='Id']",
      bodyEncoding: "string",
    };
    expect(await send(port, "<Cy/>")).toBe("3");
    expect(await orders()).toContain("3,<Cy/>");
  });

  test("a port's own statement takes the body, in its encoding, and properties", async () => {
    const { send } = await rig();
    const port = { statement: "SELECT @body::text AS b, @region::text AS r", parameters: { region: "Region" } };
    expect(await send(port, Buffer.from("\uFEFFé", "utf16le"), new Context().write("Region", "EU"))).toBe(
      "<Rows><Row><b>é</b><r>EU</r></Row></Rows>",
    );
  });

  test("messages that lose to each other in serializable transactions are tried again at once", async () => {
    const { node, open, orders } = await rig();
    const sender = await open({
      statement: "UPDATE orders SET total = total + 1 WHERE id = 1",
      isolation: "serializable",
    });
    await Promise.all([1, 2, 3, 4].map(() => sender.send(node.outgoing(""))));
    expect(await orders()).toBe("1,Ada,14;2,Bo,20");
  });

  test("a bad request fails for good, by its cause, and changes nothing", async () => {
    const { send, orders } = await rig();
    const query = (text) => ["Select", `<Query>${text}</Query>`];
    for (const [verb, content, cause] of [
      [...query("where 1=1; DELETE FROM orders"), /holds ";"/],
      [...query("where pg_sleep(1) is null"), /holds "pg_sleep"/],
      ["Insert", `<Rows>${row("a", "much")}</Rows>`, /invalid input syntax for type numeric/],
      ["Insert", '<Rows><Orders><At InlineValue="now()"/></Orders></Rows>', /never run as SQL/],
      ["Insert", row("a", 1), /Insert holds Orders/],
      ["Insert", "<Rows>", /end tag of "Rows"/],
      ["Delete", "<Rows><Orders/></Rows>", /names no column/],
      ["Update", "<Rows><RowPair><After><Total>1</Total></After><Before/></RowPair></Rows>", /Before names no column/],
    ]) {
      await expect(send(`TableOp/${verb}/dbo/Orders`, op(verb, content))).rejects.toMatchObject({
        message: expect.stringMatching(cause),
        advice: { permanent: true },
      });
    }
    await expect(send("TableOp/Delete/dbo/Orders", op("Insert", ""))).rejects.toThrow(/root is Delete, not Insert/);
    await expect(send("TableOp/Select/dbo/Orders", op(...query("where id in (select 1)")))).rejects.toThrow(
      /no column "select"/,
    );
    await expect(send({}, "<a/>")).rejects.toThrow(/has no action/);
    expect(await orders()).toBe("1,Ada,10;2,Bo,20");
  });
});
