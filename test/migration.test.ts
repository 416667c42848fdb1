import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bindingsText, filter, receivePort, sendPort, transport } from "../src/applications/test-support/bindings.ts";
import { projectText } from "../src/applications/test-support/memory-sources.ts";
import { odx } from "../src/applications/test-support/odx.ts";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { btp } from "../src/pipelines/test-support/artifacts.ts";
import { drop, eventually, startServer, textsIn, waybill } from "./support/waybill.ts";

const check = async (cwd: string, ...args: string[]) =>
  JSON.parse((await waybill(["check", "--json", ...args], { cwd })).stdout);

test("stubs keep their findings until they are filled in, and then the interface runs", async () => {
  const cwd = scratchFolder({
    "Acme.btproj": projectText("Acme", ["Flow.odx", "Write.btp"]),
    "Flow.odx": odx({
      declarations: "System.Int32 count;",
      body: 'activate receive (In.Take, input); count = Vendor.Audit.Count("orders"); if (count == 6) { send (Out.Take, input); }',
    }),
    "Write.btp": btp("Transmit", { encode: [["Vendor.Stamp", { Label: "x" }]] }),
    "b.xml": bindingsText({
      receivePorts: [receivePort("R").replace("XMLReceive", "PassThruReceive")],
      sendPorts: [
        sendPort("S", transport({ type: "Fax", options: "<Line>1</Line>" })).replace(
          /Microsoft[\w.]+Transmit/,
          "Acme.Write",
        ),
      ],
    }),
    "waybill.yaml": "# Ours\norchestrations: { Acme.Flow: { ports: { In: R, Out: S } } }\n",
  });
  const titles = async () => (await check(cwd)).interfaces.flatMap(({ blockers }) => blockers);
  const missing = [
    ".NET class Vendor.Audit",
    "Adapter Fax",
    expect.stringMatching(/^Pipeline component .*Vendor.Stamp/),
  ];

  const written = (await waybill(["stubs"], { cwd })).stdout.trim().split("\n");
  expect(written).toHaveLength(4);
  expect(readFileSync(join(cwd, "waybill.yaml"), "utf8")).toMatch(/^# Ours/);
  expect(await titles()).toEqual(missing);
  expect((await waybill(["stubs"], { cwd })).stdout).toBe("");

  const [standIn, component, adapter] = written.map((path) => join(cwd, path));
  expect(readFileSync(standIn, "utf8")).toContain('"static int Count(string)": (value1: string | null): number');
  const fill = (file: string, code: string) =>
    writeFileSync(file, readFileSync(file, "utf8").replace(/notWritten\(".*"\)/, code));
  fill(standIn, "value1.length");
  fill(component, "withBody(settings.Label + (await text()))");
  fill(adapter, "undefined");
  expect(await titles()).toEqual([]);

  await startServer(["dev", "--sandbox", "box"], { cwd });
  drop(join(cwd, "box/in/RLocation/a.xml"), "<a/>");
  await eventually(() => expect(textsIn(join(cwd, "box/out/S"))).toEqual([expect.stringMatching(/^x.*<a/)]));
});

test("F26 the overlay lists each Windows path, address and secret, and shows no password", async () => {
  const login = "<AuthenticationScheme>Basic</AuthenticationScheme><Username>us</Username><Password>barley</Password>";
  const cwd = scratchFolder({
    "b.xml": bindingsText({
      receivePorts: [
        receivePort("In", { address: "C:\\Orders\\In\\*.xml" }),
        receivePort("Queue", { type: "MSMQ", address: "FORMATNAME:DIRECT=OS:.\\PRIVATE$\\ORDERS" }),
      ],
      sendPorts: [
        sendPort("Web", transport({ type: "HTTP", address: "https://a.example/in?key=juniper", options: login })),
      ],
      rest: '<ModuleRefCollection><ModuleRef><Services><Service Name="Acme.Idle" State="Unenlisted"/></Services></ModuleRef></ModuleRefCollection>',
    }),
  });
  await waybill(["stubs", "--env", "prod"], { cwd });
  const overlay = readFileSync(join(cwd, "waybill.prod.yaml"), "utf8");
  expect(overlay).toContain("folder: ${IN_LOCATION_FOLDER} # was C:\\Orders\\In");
  expect(overlay).toContain("password: ${secret:sendPorts.Web.password}");
  expect(overlay).toMatch(/adapter: amqp.*\n.*BROKER_URL.*\n.*queue: orders/);
  expect(overlay).toMatch(/Acme\.Idle:\s+# To add here, state: started.* exported unenlisted/);
  expect(overlay).not.toMatch(/barley|juniper/);
  const { artifacts } = await check(cwd, "--env", "prod");
  const unset = artifacts.flatMap(({ findings }) => findings).filter(({ code }) => code === "settings.unset-variable");
  expect(unset.map(({ symbol }) => symbol)).toEqual(["IN_LOCATION_FOLDER", "BROKER_URL", "WEB_URL"]);
});

test("the page stands alone, and a name in it stays text", async () => {
  const name = "&lt;script>alert(1)&lt;/script>&quot;";
  const cwd = scratchFolder({
    "b.xml": bindingsText({
      receivePorts: [receivePort(name, { type: "&lt;img src=x>" })],
      sendPorts: [sendPort("Out", transport({}) + filter([["BTS.MessageType", 0, "&lt;u>"]]))],
    }),
  });
  const { stdout } = await waybill(["check", "--html", "report.html"], { cwd });
  expect(stdout).toContain("Of 2 interfaces: 1 ready, 0 ready after a change, 1 blocked.");
  const page = readFileSync(join(cwd, "report.html"), "utf8");
  expect(page).toContain("&#60;script&#62;alert(1)");
  expect(page).not.toMatch(/<(script|img|link|u)\b/);
  expect(page.match(/<svg/g)).toHaveLength(2);
});
