import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder, writeFiles } from "../src/base/test-support/scratch.ts";
import { testApplication } from "../src/testing/index.ts";
import { parseElement } from "../src/xml/index.ts";
import { gathering, part } from "./support/gathering.ts";
import { lacksZeep, zeep } from "./support/soap.ts";
import { eventually, instances, namesIn, startPartner, startServer, waybill } from "./support/waybill.ts";

const envelope = (body) =>
  `<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"><e:Body>${body}</e:Body></e:Envelope>`;
const soldOut = `<e:Fault><faultcode>e:Client</faultcode><faultstring>No</faultstring>
  <detail><Refusal xmlns="urn:example:shop"><Why>None left</Why></Refusal></detail></e:Fault>`;

function copyOf(example) {
  const cwd = scratchFolder();
  cpSync(join("examples", example), cwd, { recursive: true });
  return cwd;
}

test.skipIf(lacksZeep)(
  "a process is served and calls its partner over SOAP, with faults and compensation",
  async () => {
    const warehouse = await startPartner(({ body }) =>
      body.includes("gold")
        ? [500, envelope(soldOut)]
        : [
            200,
            envelope(
              body.includes("air") ? "<Odd/>" : `<Receipt xmlns="urn:example:shop"><Number>R1</Number></Receipt>`,
            ),
          ],
    );
    const where = { cwd: copyOf("bpel"), env: { WAREHOUSE_URL: warehouse.url } };
    const { url } = await startServer(["run"], where);
    const lines = await zeep(
      `${url}/shop?wsdl`,
      `
client = Client(url)
for id, item in [("a1", "nail"), ("a2", "gold"), ("a3", "air")]:
    try: print(client.service.Place(Id=id, Item=item))
    except Fault as fault: print(fault.message, "" if fault.detail is None else "".join(fault.detail.itertext()), sep="|")
client.service.Cancel(Id="a1")`,
    );
    expect(lines).toEqual(["R1", "SoldOut|None left", "invalidMessage|"]);
    await eventually(() => expect(warehouse.received.at(-1).headers.soapaction).toBe('"urn:example:shop:Release"'));
    await eventually(async () => expect(await instances(where)).toEqual([]));
  },
);

test("check reports a process as an orchestration, and what it cannot run by name and line", async () => {
  const cwd = copyOf("bpel");
  const process = readFileSync(join(cwd, "sell.bpel"), "utf8");
  cpSync(
    scratchFolder({ "other.bpel": process.replace("<empty/>", "<extensionActivity/>").replace('"Sell"', '"Other"') }),
    cwd,
    { recursive: true },
  );
  const { code, stdout } = await waybill(["check", ".", "--json"], { cwd });
  const line = process.split("<empty/>")[0].split("\n").length;
  expect(code).toBe(1);
  expect(JSON.parse(stdout).artifacts).toMatchObject([
    {
      path: "other.bpel",
      kind: "orchestration",
      status: "unsupported",
      findings: [{ line, symbol: "extensionActivity" }],
    },
    { path: "sell.bpel", kind: "orchestration", status: "runs", findings: [] },
    { path: "waybill.yaml", status: "runs", findings: [] },
  ]);
});

test("an .odx that only exchanges messages is exported as a process that runs as it did", async () => {
  const { "waybill.yaml": _, ...files } = gathering("v1");
  const odx = files["Gather.odx"].replace(/construct told.*/g, "").replaceAll(", told)", ", taken)");
  const [cwd, out] = [scratchFolder({ ...files, "Gather.odx": odx }), scratchFolder()];
  const { stdout } = await waybill(["bpel", "export", "Parts.Gather", "--out", out, "--json"], { cwd });
  expect(JSON.parse(stdout)).toEqual([]);

  const app = await testApplication(out);
  onTestFinished(() => app.close());
  for (const key of ["a", "b", "a"]) await app.submit("In", part(key));
  expect(app.sent("Out").map((sent) => sent.value("/Part/Key"))).toEqual(["a", "b", "a"]);
  expect(await app.instances()).toMatchObject([{ status: "waiting" }]);
});

test("code is exported as opaque, and listed as lost with its line", async () => {
  const [cwd, out] = [copyOf("approval"), scratchFolder()];
  const run = (name) => waybill(["bpel", "export", name, "--out", out, "--json"], { cwd });
  const { stdout } = await run("ApproveOrder");
  expect(JSON.parse(stdout)).toContainEqual(
    expect.objectContaining({ file: "approve-order.ts", line: 6, what: "The condition." }),
  );
  expect(namesIn(out)).toContain("ApproveOrder.wsdl");
  const process = parseElement(readFileSync(join(out, "ApproveOrder.bpel")));
  expect(process.namespace).toMatch(/abstract$/);
  expect(
    process
      .descendants("while")[0]
      .descendants("pick")[0]
      .children.map(({ local }) => local),
  ).toEqual(["onMessage", "onAlarm"]);
  expect(await run("ApproveOrder")).toMatchObject({ code: 1, stderr: expect.stringContaining("--force") });
  expect(await run("AproveOrder")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Did you mean "ApproveOrder"?'),
  });
});

test("a partner link that is given an address calls it through a dynamic port", async () => {
  const warehouse = await startPartner(() => [
    200,
    envelope(`<Receipt xmlns="urn:example:shop"><Number>R2</Number></Receipt>`),
  ]);
  const cwd = copyOf("bpel");
  const edit = (file, from, to) => writeFiles(cwd, { [file]: readFileSync(join(cwd, file), "utf8").replace(from, to) });
  const reference = `<EndpointReference xmlns="http://www.w3.org/2005/08/addressing"><Address>${warehouse.url}/other</Address></EndpointReference>`;
  edit(
    "sell.bpel",
    "</receive>",
    `$&<assign><copy><from><literal>${reference}</literal></from><to partnerLink="Warehouse"/></copy></assign>`,
  );
  edit("waybill.yaml", /adapter: soap\s+url: .*/, "dynamic: true");
  const { post } = await startServer(["run"], { cwd });
  const order = envelope(`<Order xmlns="urn:example:shop"><Id>1</Id><Item>nail</Item></Order>`);
  expect(await (await post("/shop", order, { "content-type": "text/xml" })).text()).toContain("R2");
  expect(warehouse.received).toMatchObject([{ path: "/other", headers: { soapaction: '"urn:example:shop:Reserve"' } }]);
});
