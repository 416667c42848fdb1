import { expect, test } from "vitest";
import { bindingsText, sendPort, transport } from "../../applications/test-support/bindings.ts";
import { applicationOf, load } from "../../applications/test-support/loading.ts";
import { Context } from "../../messages/index.ts";
import { translateBinding } from "../binding-options.ts";
import { sqlAdapter } from "./sql-adapter.ts";

const translate = (side, address, options, type = "WCF-SQL") =>
  translateBinding(sqlAdapter[side], address, Object.entries(options), type);

test("ADP-27 a WCF-SQL location", () => {
  const BindingConfiguration = `<binding name="sqlBinding" polledDataAvailableStatement="exec Some" pollingStatement="exec Next"
    pollingIntervalInSeconds="5" pollWhileDataFound="true" inboundOperationType="TypedPolling" receiveTimeout="Infinite"/>`;
  expect(
    translate("receive", "mssql://db1/A/Shop?InboundId=New", { BindingConfiguration, UserName: "u", Password: "p" }),
  ).toEqual({
    settings: {
      database: "mssql://db1/A/Shop?trustServerCertificate=true",
      user: "u",
      password: "p",
      statement: "exec Next",
      available: "exec Some",
      pollEvery: "5s",
      pollWhileFound: true,
      format: "typed",
      inboundId: "New",
    },
    problems: [],
  });
});

test("ADP-28 a WCF-SQL send port", () => {
  const options = {
    BindingConfiguration:
      '<binding name="sqlBinding" encrypt="true" sendTimeout="00:03:00" MultiSubnetFailover="true" ApplicationIntent="ReadWrite"/>',
    StaticAction: "CompositeOperation",
    EnableTransaction: true,
    IsolationLevel: "ReadCommitted",
    OutboundBodyLocation: "UseBodyElement",
  };
  expect(translate("send", "mssql://db1:1444//Shop?", options)).toEqual({
    settings: {
      database: "mssql://db1:1444//Shop?multiSubnetFailover=true",
      timeout: "180s",
      action: "CompositeOperation",
      isolation: "readCommitted",
    },
    problems: [],
  });
});

test("ADP-29 a location of the older adapter keeps its password out of its address", () => {
  const options = {
    connectionString: "Provider=SQLOLEDB.1;User ID=u;Password=p;Initial Catalog=Shop;Data Source=db1",
    sqlCommand: "EXEC Next",
    documentRootElementName: "Orders",
    pollingUnitOfMeasure: "Minutes",
    pollingInterval: 5,
  };
  expect(translate("receive", "SQL://db1/Shop/", options, "SQL").settings).toEqual({
    database: "mssql://db1//Shop?trustServerCertificate=true",
    user: "u",
    password: "p",
    statement: "EXEC Next",
    format: "sqlXml",
    root: "Orders",
    pollEvery: "5m",
  });
});

test("what is not supported is named", () => {
  const BindingConfiguration = '<binding inboundOperationType="Notification" novel="1"/>';
  expect(
    translate("receive", "mssql://db1//Shop", { BindingConfiguration }).problems.map(({ symbol }) => symbol),
  ).toEqual(["Notification", "BindingConfiguration/@novel"]);
});

const custom = (action: string) =>
  bindingsText({
    sendPorts: [
      sendPort(
        "P",
        transport({
          type: "WCF-Custom",
          address: "mssql://db1//Shop",
          options: `<BindingType>sqlBinding</BindingType><StaticAction>${action}</StaticAction>`,
        }),
      ),
    ],
  });
const shop = "databases: { Shop: { url: 'postgres://app@127.0.0.1:1/shop' } }";

test("a port that signed in through Windows runs once its database is given", async () => {
  const files = { "b.xml": custom("Procedure/dbo/Add") };
  expect((await load(files)).problems).toEqual([expect.stringMatching(/no login.*databases: Shop/)]);
  await applicationOf({ ...files, "waybill.yaml": shop });
});

test.each([
  [
    { "b.xml": custom("GenericOp/ExecuteReader"), "waybill.yaml": shop },
    /ExecuteReader is not supported, as a message/,
  ],
  [`${shop}\nsendPorts: { P: { adapter: sql, database: Shop, statement: SELECT @id } }`, /@id has no value/],
  [`${shop}\nsendPorts: { P: { adapter: sql, database: Shoe, statement: SELECT 1 } }`, /database Shoe has no address/],
  ["databases: { Shop: { url: 'mysql://u:s3cret@db/shop' } }", /^(?!.*s3cret).*`url` is wrong. Write postgres:/],
])("a mistake is found as the application loads (%#)", async (files, problem) => {
  expect((await load(files)).problems).toEqual([expect.stringMatching(problem)]);
});

test("a dynamic port finds the application's databases", async () => {
  const { sendPorts } = await applicationOf(`${shop}\nsendPorts: { P: { dynamic: true } }`);
  const resolve = (address) => sendPorts[0].primary.endpoint(address, new Context());
  expect(resolve("mssql://db1//Shop").address).toBe("mssql://db1//Shop");
  expect(() => resolve("mssql://db1//Hr")).toThrow(/no login/);
});
