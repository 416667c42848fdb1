import fc from "fast-check";
import { expect, test } from "vitest";
import { checkFolder } from "../../applications/index.ts";
import { WaybillError } from "../../base/index.ts";
import { scratchFolder } from "../../base/test-support/scratch.ts";
import { csvLine, readDefinitionXml, readProfile } from "../index.ts";
import { profile, salesXml } from "../test-support/sales.ts";

async function check(files: Record<string, string | Buffer>) {
  const artifacts = await checkFolder({ folder: scratchFolder(files), environment: {} });
  return artifacts.map(({ kind, status, findings }) => [kind, status, ...findings.map(({ message }) => message)]);
}

test("a definition runs as Excel exports it, in UTF-16", async () => {
  const bytes = Buffer.from(`\uFEFF${salesXml.replace("?>", ' encoding="UTF-16"?>')}`, "utf16le");
  expect(await check({ "Bam/Sales.xml": bytes, "Bam/Sales.xls": "" })).toEqual([["bam", "runs"]]);
});

test.each([
  ["BAM-02 a reserved item", 'Name="Number"', 'Name="recordid"', /recordid is reserved/],
  ["an unknown type", '"FLOAT"', '"MONEY"', /Checkpoint cannot be "MONEY"/],
  ["a lost reference", "<CheckpointRef>town", "<CheckpointRef>gone", /No Checkpoint has the ID gone/],
  ["a sum of text", 'ID="mSum" AliasRef="aAmount"', 'ID="mSum" AliasRef="aTown"', /Home Town is of the type text/],
  ["SQL in a name", 'Name="Country" ID="country"', `Name="a'); --" ID="country"`, /is no name/],
  ["an empty range", 'From="100" To="1000"', 'From="100" To="10"', /range Large ends at 10/],
])("%s is refused by name", async (_, old, changed, message) => {
  expect(await check({ "Sales.xml": salesXml.replace(old, changed) })).toEqual([
    ["bam", "invalid", expect.stringMatching(message)],
  ]);
});

test.each([
  ['Field="Value"', 'Field="Worth"', /BigSale could never fire.*no column or dimension Worth/],
  [/(<Filter [^>]*Condition=")[^"]*/, "$1like", /BigSale could never fire.*cannot be "like"/],
])("an alert that cannot be read is refused by name: %s", async (old, changed, message) => {
  expect(await check({ "Sales.xml": salesXml.replace(old, changed) })).toEqual([
    ["bam", "invalid", expect.stringMatching(message)],
  ]);
});

test.each([
  ["measure: Sails, below: 2", /Few.*no measure Sails.*Sales/],
  ["where: Worth > 1", /Few.*no column or dimension Worth/],
  ["activity: Sail", /Few.*no activity "Sail"/],
])("an alert in waybill.yaml with %s is refused by name", async (condition, message) => {
  const yaml = `alerts: { Few: { bam: { view: Manager, ${condition} } } }`;
  expect(await check({ "Sales.xml": salesXml, "waybill.yaml": yaml })).toContainEqual([
    expect.any(String),
    "invalid",
    expect.stringMatching(message),
  ]);
});

test("a workbook with no exported definition is refused, with the way forward", async () => {
  expect(await check({ "Bam/Orders.xls": "", "Alabama.xlsx": "" })).toEqual([
    ["bam-workbook", "unsupported", expect.stringContaining("Export XML")],
  ]);
});

test("a profile may not take a sensitive property", async () => {
  const xpath =
    "/*[local-name()='Password' and namespace-uri()='http://schemas.microsoft.com/BizTalk/2003/ftp-properties']";
  const level = `Name="Password" SourceTypeSelected="Messaging Context Property" XPath="${xpath}"><Port Name="In" Direction="Receive"/>`;
  expect(await check({ "a.btt": profile("Sale", ["Number", "NVARCHAR", level]) })).toEqual([
    ["tracking-profile", "invalid", expect.stringContaining("FTP.Password is sensitive")],
  ]);
});

test("slips in YAML are named with the nearest name", async () => {
  const yaml = `receivePorts: { Orders: { locations: { In: { adapter: file, folder: in } } } }
bam:
  activities:
    Order:
      items: { Total: decimal }
      track: [{ receivePort: Order, set: { Totl: /Order/Total } }]
  views:
    Sales: { activity: Order, measures: { Sum: { sum: total } } }`;
  const [[, status, ...messages]] = await check({ "waybill.yaml": yaml });
  expect(status).toBe("invalid");
  expect(messages.join("\n")).toMatch(/no port Order\..*Orders[^]*no item Totl.*Total[^]*no column total.*Total/);
});

test("a damaged file is read or refused, and never crashes its reader", () => {
  const btt = profile("Sale", [
    "Taken",
    "DATETIME",
    'Name="PortEndTime" SourceTypeSelected="Messaging Property"><Port Name="In" Direction="Send"/>',
  ]);
  const damage = fc.tuple(fc.boolean(), fc.nat(), fc.nat(40), fc.constantFrom("", '"', "x", "__proto__", "<a/>"));
  fc.assert(
    fc.property(damage, ([isProfile, place, length, inserted]) => {
      const text = isProfile ? btt : salesXml;
      const at = place % text.length;
      try {
        (isProfile ? readProfile : readDefinitionXml)(
          Buffer.from(text.slice(0, at) + inserted + text.slice(at + length)),
          "a",
        );
      } catch (error) {
        expect(error).toBeInstanceOf(WaybillError);
      }
    }),
    { seed: 11, numRuns: 500 },
  );
});

test("in CSV a formula stays text, and a negative number a number", () => {
  expect(csvLine(["=1+1", " @A1", "-2+3", -5, 'a "b", c', "x;=1", null])).toBe(
    `'=1+1,' @A1,'-2+3,-5,"a ""b"", c","x;=1",\r\n`,
  );
});
