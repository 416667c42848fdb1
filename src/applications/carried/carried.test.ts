import fc from "fast-check";
import { expect, test } from "vitest";
import { WaybillError } from "../../base/index.ts";
import { escapeText } from "../../xml/index.ts";
import { expandMaster } from "../bindings/master.ts";
import { loadBundle } from "../load.ts";
import { libraryOfBundle } from "../declared-library.ts";
import { secretsNamedIn } from "../secrets/named-secrets.ts";
import { bindingsText, sendPort, transport } from "../test-support/bindings.ts";
import { load } from "../test-support/loading.ts";
import { utf16 } from "../test-support/memory-sources.ts";
import { writtenSettings } from "../written-settings.ts";
import { plainOf } from "../settings/setting.ts";

/** As Excel writes it: with no empty cells. */
function spreadsheet(...settings: string[][]) {
  const cell = (text: string, at: number) =>
    text && `<Cell ss:Index="${at + 1}"><Data ss:Type="String">${escapeText(text)}</Data></Cell>`;
  const rows = [
    ["Environment Settings"],
    ["Environment Name:", "Default Values", "Local Development", "Production"],
    ["Settings File Name:", "", "Exported_LocalSettings.xml", "Exported_ProdSettings.xml"],
    [],
    ["Settings:"],
    ...settings,
  ];
  return `<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Worksheet ss:Name="Settings"><Table>${rows.map((row) => `<Row>${row.map(cell).join("")}</Row>`).join("\n")}</Table></Worksheet></Workbook>`;
}

const master = bindingsText({
  sendPorts: [
    sendPort(
      "Out",
      `<PrimaryTransport>
      <!-- ifdef \${_xml_preprocess} -->
      <!-- <Address>\${outfolder}\\%MessageID%.xml</Address> -->
      <!-- else -->
      <Address>C:\\Mine\\%MessageID%.xml</Address>
      <!-- endif -->
      <TransportType Name="FILE"/><RetryCount>\${Retries}</RetryCount>
      <TransportTypeData><CustomProps><CopyMode vt="19">\${Mode}</CopyMode></CustomProps></TransportTypeData></PrimaryTransport>`,
    ),
    sendPort(
      "Web",
      transport({
        type: "HTTP",
        address: "https://partner.example/in",
        options:
          "<AuthenticationScheme>Basic</AuthenticationScheme><Username>us</Username><Password>${WebLogin}</Password>",
      }),
    ),
  ],
});

const project = {
  "Deployment/Deployment.btdfproj":
    "<Project><PropertyGroup><ProjectName>Orders</ProjectName><IncludeSSO>True</IncludeSSO></PropertyGroup></Project>",
  "Deployment/PortBindingsMaster.xml": master,
  "Deployment/EnvironmentSettings/SettingsFileGenerator.xml": spreadsheet(
    ["Root", "", "local", "live"],
    ["OutFolder", "${Root}/r&d"],
    ["Retries", "1", "", "7"],
    ["Mode", "0"],
    ["WebLogin", "", "barley", "juniper"],
  ),
};

const outOf = ({ application }) => application.sendPorts[0].primary;

test.each([
  [undefined, "local/r&d", 1],
  ["prod", "live/r&d", 7],
  ["Production", "live/r&d", 7],
])("a master binding file takes the spreadsheet's column for the environment %s", async (env, folder, count) => {
  const loaded = await load(project, { env });
  expect(loaded.problems).toEqual([]);
  expect(outOf(loaded).endpoint.address).toContain(folder);
  expect(outOf(loaded).retry.count).toBe(count);
});

test("an environment variable wins over the spreadsheet, and an unknown environment is refused", async () => {
  expect(outOf(await load(project, { environment: { Retries: "9" } })).retry.count).toBe(9);
  await expect(load(project, { env: "qa" })).rejects.toThrow("no waybill.qa.yaml");
  const { warnings } = await load({ ...project, "waybill.qa.yaml": "name: a" }, { env: "qa" });
  expect(warnings).toContainEqual(expect.stringMatching(/No column is for the environment "qa".*local, prod/));
});

test("F26 a bundle holds the settings but no environment's password, and loads by itself", async () => {
  const { bundle } = await load(project, { env: "prod" });
  expect(Buffer.concat([...bundle.files.values()]).toString()).not.toMatch(/barley|juniper/);
  expect([...bundle.typed.values()]).toEqual(["juniper"]);
  expect(secretsNamedIn(bundle)).toEqual([...bundle.typed.keys()]);
  const again = await loadBundle(bundle, { environment: {} });
  expect(again.problems).toEqual([]);
  expect(outOf(again).retry.count).toBe(7);
  expect(plainOf(writtenSettings(bundle)).sso.Orders).toMatchObject({ OutFolder: "live/r&d", Retries: "7" });
});

test("exported settings serve where there is no spreadsheet, also in UTF-16", async () => {
  const values = { OutFolder: "exported", Retries: 2, Mode: 0, WebLogin: "x" };
  const properties = Object.entries(values).map(([name, value]) => `<property name="${name}">${value}</property>`);
  const files = {
    "PortBindingsMaster.xml": utf16(master),
    "QA_settings.xml": utf16(`<settings>${properties.join("")}</settings>`),
  };
  expect(outOf(await load(files, { env: "qa" })).endpoint.address).toContain("exported");
});

test("C# reads the settings of BTSNTSvc.exe.config, under those of waybill.yaml", async () => {
  const { bundle } = await load({
    "BTSNTSvc64.exe.config": `<configuration><appSettings><add key="A" value="\${1}"/><add key="B" value="2"/></appSettings>
      <connectionStrings><add name="Db" connectionString="Server=s;Password=barley"/></connectionStrings></configuration>`,
    "waybill.yaml": "settings: { B: 3 }",
  });
  expect(Buffer.concat([...bundle.files.values()]).toString()).not.toContain("barley");
  const [[secret, value]] = bundle.typed;
  expect(value).toBe("Server=s;Password=barley");
  const { settings } = await libraryOfBundle(bundle);
  expect(Object.fromEntries(settings)).toEqual({ A: "${1}", B: "3", Db: `\${secret:${secret}}` });
});

test.each([
  ["BTSNTSvc.exe.config", '<configuration><appSettings configSource="a.config"/></configuration>', /configSource/],
  ["SettingsFileGenerator.xml", "<Workbook/>", /No sheet has the rows/],
  ["SettingsFileGenerator.xml", "<Workbook>", /malformed/],
])("%s is refused if it is %s", async (path, text, reason) => {
  expect((await load({ [path]: text, "waybill.yaml": "name: a" })).problems).toEqual([expect.stringMatching(reason)]);
});

const expand = (text: string) =>
  expandMaster(Buffer.from(text), "m.xml", {
    values: new Map([
      ["a", "1"],
      ["self", "${self}!"],
    ]),
    variable: () => undefined,
  }).toString();

test.each([
  ['<!-- #if GetProperty("A") == "1" --><!-- y --><!-- #else -->n<!-- #endif -->', "y "],
  ['<!-- if !defined("A") --><!-- y --><!-- else -->n<!-- endif -->', "n"],
  ["<!-- ifdef ${B} --><!-- y --><!-- endif -->", ""],
  ["<!-- #define B = 2 -->${B}${C}${self}", "2${C}${self}!"],
  ["<!-- if you change ${A} --><!-- else it fails -->", "<!-- if you change 1 --><!-- else it fails -->"],
])("%s is expanded", (text, expected) => expect(expand(text)).toBe(expected));

test.each([
  ["\n<!-- ifdef ${A} -->", /no endif/],
  ['\n<!-- #include "x.xml" -->', /#include is not supported/],
  ["\n<!-- #if 1 + 1 --><!-- endif -->", /is not supported/],
])("%s is refused at its line", (text, message) => {
  expect(() => expand(text)).toThrow(expect.objectContaining({ line: 2, message: expect.stringMatching(message) }));
});

test("any master file keeps its lines, or is refused", () => {
  const piece = fc.constantFrom(
    "<!-- ifdef ${A} -->",
    "<!--\nifdef B -->",
    "<!-- else -->",
    "<!-- endif -->",
    "<!--\nx\n-->",
    "${A}",
    "${",
    "\n",
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      try {
        expect(expand(pieces.join("")).split("\n").length).toBe(pieces.join("").split("\n").length);
      } catch (error) {
        if (!(error instanceof WaybillError)) throw error;
      }
    }),
    { seed: 12 },
  );
});
