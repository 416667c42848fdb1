import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { bindingsText, filter, sendPort, transport } from "../src/applications/test-support/bindings.ts";
import { odx } from "../src/applications/test-support/odx.ts";
import { scratchFolder, writeFiles } from "../src/base/test-support/scratch.ts";
import { drop, eventually, instances, startPartner, startServer, textsIn, waybill } from "./support/waybill.ts";

const basic = (login: string) => `Basic ${btoa(login)}`;
const httpIn = (more = "") => `receivePorts: { In: { locations: { InHttp: { adapter: http, route: /in ${more} } } } }`;
const fromIn = 'filter: BTS.ReceivePortName == "In"';

function bindings(url: string, password: string) {
  const options = `<AuthenticationScheme>Basic</AuthenticationScheme><Username>u</Username><Password vt="8">${password}</Password>`;
  const body = transport({ type: "HTTP", address: url, options, rest: "<RetryCount>0</RetryCount>" });
  return bindingsText({ sendPorts: [sendPort("Bound", body + filter([["BTS.ReceivePortName", 0, "In"]]))] });
}

test("F26 a planted secret is used, and is in no log, error, export, tracking or byte of the store", async () => {
  const partner = await startPartner(() => 401);
  const port = (name: string, token: string, more = "") =>
    `  ${name}: { ${fromIn}, adapter: http, url: "${partner.url}/${name}", token: "${token}", retry: { count: 0 } ${more} }`;
  const cwd = scratchFolder({
    "app/bindings.xml": bindings(`${partner.url}/Bound`, "PLANTED-binding"),
    "app/waybill.yaml": `name: shop
${httpIn()}
components: { trace: trace.ts }
sso: { Shop: { ApiKey: "\${SHOP_API_KEY}" } }
sendPorts:
${port("Typed", "PLANTED-yaml")}
${port("Named", "${secret:named}")}
${port("Variable", "${TOKEN}")}
${port("Careless", "PLANTED-yaml", ", pipeline: [trace]")}`,
    "app/trace.ts": `export default { execute(_, { configuration, log }) {
      const { DbPassword, ApiKey } = configuration("Shop");
      log.warn({ DbPassword, ApiKey }, "Using " + DbPassword);
      throw new Error("Cannot log in with " + DbPassword);
    } };`,
  });
  const where = { cwd, env: { TOKEN: "PLANTED-variable", SHOP_API_KEY: "PLANTED-key" } };
  const outputs: string[] = [];
  const run = async (args: string[], input?: string) => {
    const { code, stdout, stderr } = await waybill(args, { ...where, input });
    outputs.push(stdout, stderr);
    return code;
  };

  expect(await run(["run", "app"])).toBe(1);
  expect(outputs.join()).toContain('The secret "named" has no value');
  expect(await run(["secrets", "set", "named"], "PLANTED-named\n")).toBe(0);
  expect(await run(["sso", "set", "Shop", "DbPassword"], "PLANTED-sso\n")).toBe(0);
  const server = await startServer(["run", "app"], where);
  await server.post("/in", "<a/>");
  const suspended = await eventually(async () => {
    const found = await instances(where, "--status", "suspended");
    expect(found).toHaveLength(5);
    return found;
  });
  expect(Object.fromEntries(partner.received.map(({ path, headers }) => [path, headers.authorization]))).toEqual({
    "/Bound": basic("u:PLANTED-binding"),
    "/Typed": "Bearer PLANTED-yaml",
    "/Named": "Bearer PLANTED-named",
    "/Variable": "Bearer PLANTED-variable",
  });
  expect(JSON.stringify(suspended)).toContain("Cannot log in with ******");
  expect(server.log()).toContain("Using ******");

  for (const args of [
    ["instances", "show", suspended[0].id, "--json"],
    ["sso", "get", "Shop", "DbPassword"],
    ["audit", "--json"],
    ["export", "app", "--output", "folder.waybill"],
    ["bindings", "export", "exported.xml"],
    ["store", "backup", "backup.db"],
  ])
    expect([args, await run(args), outputs.at(-1)]).toEqual([args, 0, expect.any(String)]);
  const stored = readdirSync(join(cwd, ".waybill")).filter((name) => name.startsWith("store.db"));
  const files = [...stored.map((name) => `.waybill/${name}`), "backup.db", "exported.xml"];
  const haystacks = [
    ...files.map((file) => readFileSync(join(cwd, file), "latin1")),
    ...Object.values(unzipSync(readFileSync(join(cwd, "folder.waybill")))).map((bytes) =>
      Buffer.from(bytes).toString(),
    ),
    ...outputs,
    JSON.stringify(suspended),
    server.log(),
  ];
  // The search would see a password, as it sees the text around one.
  expect(haystacks.slice(0, stored.length).some((text) => text.includes("${secret:named}"))).toBe(true);
  expect(
    haystacks.filter((text) => text.includes("PLANTED")).map((text) => /.{0,60}PLANTED.{0,20}/s.exec(text)![0]),
  ).toEqual([]);
});

test("a running node takes a redeployed password, gets the old one back on rollback, and takes one that is set", async () => {
  const partner = await startPartner();
  const cwd = scratchFolder({ "app/bindings.xml": bindings(partner.url, "one"), "app/waybill.yaml": httpIn() });
  const server = await startServer(["run", "app"], { cwd });
  const logsInWith = (password: string) =>
    eventually(async () => {
      await server.post("/in", "<a/>");
      expect(partner.received.at(-1)?.headers.authorization).toBe(basic(`u:${password}`));
    });
  await logsInWith("one");
  writeFiles(cwd, { "app/bindings.xml": bindings(partner.url, "two") });
  expect(await waybill(["deploy", "app"], { cwd })).toMatchObject({ code: 0 });
  await logsInWith("two");
  expect(await waybill(["secrets", "rotate"], { cwd })).toMatchObject({ code: 0 });
  expect(await waybill(["rollback"], { cwd })).toMatchObject({ code: 0 });
  await logsInWith("one");
  await waybill(["secrets", "set", "sendPorts.Bound.password"], { cwd, input: "${three}\n" });
  await logsInWith("${three}");
});

test("SSO-04 a ticket from the receive location logs the send port in as the sender", async () => {
  const partner = await startPartner();
  const cwd = scratchFolder({
    "waybill.yaml": `hosts: { default: { trusted: true } }
${httpIn(", issueTickets: true, users: { ann: a-pw, bob: b-pw }")}
sendPorts: { Sap: { ${fromIn}, adapter: http, url: "${partner.url}", affiliateApplication: Sap } }`,
  });
  await waybill(["sso", "add", "Sap", "--allow-tickets", "true"], { cwd });
  await waybill(["sso", "map", "Sap", "ann", "A1"], { cwd, input: "sap-pw\n" });
  const server = await startServer(["run"], { cwd });
  for (const login of ["ann:a-pw", "bob:b-pw"]) await server.post("/in", "<a/>", { authorization: basic(login) });
  await eventually(async () =>
    expect(await instances({ cwd })).toMatchObject([
      { reason: expect.stringContaining('"bob" has no login for "Sap"') },
    ]),
  );
  expect(partner.received.map(({ headers }) => headers.authorization)).toEqual([basic("A1:sap-pw")]);
});

test("SSO-02 an orchestration in a sandbox reads the sandbox's own store over waybill.yaml", async () => {
  const read = (key: string) => `Common.SSOClientHelper.Read("Shop", "${key}")`;
  const cwd = scratchFolder({
    "app/Flow.odx": odx({
      declarations: "message System.Xml.XmlDocument output; System.Xml.XmlDocument made;",
      body: `activate receive (In.Take, input); made = new System.Xml.XmlDocument();
        made.LoadXml("<a>" + ${read("A")} + ${read("B")} + "</a>"); construct output { output = made; } send (Out.Take, output);`,
    }),
    "app/waybill.yaml": "sso: { Shop: { A: yaml-a, B: yaml-b } }\nmessages: { A: { type: a } }",
    "Shop.xml":
      '<SSOApplicationExport><applicationData><add key="B" value="/stored-b"/></applicationData></SSOApplicationExport>',
  });
  await waybill(["sso", "set", "Shop", "A", "production"], { cwd });
  await waybill(["sso", "import", "Shop.xml", "--store", "box/store.db"], { cwd });
  await startServer(["dev", "app", "--sandbox", "box"], { cwd });
  drop(join(cwd, "box/in/In/1.xml"), "<a/>");
  await eventually(() => expect(textsIn(join(cwd, "box/out/Out")).join()).toContain("<a>yaml-a/stored-b</a>"));
});
