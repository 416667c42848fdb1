import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { projectText } from "../src/applications/test-support/memory-sources.ts";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { batch, btp, field, lineSchema, order, shop } from "../src/pipelines/test-support/artifacts.ts";
import { drop, eventually, instances, startServer, textsIn, waybill } from "./support/waybill.ts";

const artifacts = {
  ...shop,
  "Row.xsd": lineSchema("Row", "R", field("Id") + field("Total", "decimal"), {
    promoted: { Id: "Id", Total: "Total" },
  }),
  "Rows.btp": btp("Receive", {
    disassemble: [["FFDasmComp", { DocumentSpecName: "Shop.Row", RecoverableInterchangeProcessing: true }]],
    validate: [["Acme.Stamp", { Mark: "from the btp" }]],
  }),
};
const project = { ...artifacts, "Shop.btproj": projectText("Shop", Object.keys(artifacts)) };
const stamp = `import { existsSync } from "node:fs";
import { defineComponent } from "waybill";
export default defineComponent({
  settings: { mark: "" },
  execute({ context }, { settings }) {
    if (context.read("urn:props#Id") === "late" && !existsSync("mended")) throw new Error("Not known yet");
    context.promote("Mark", settings.mark);
  },
});`;
const settings = "name: shop\ncomponents:\n  Acme.Stamp: stamp.ts\n";

test("pipeline run shows each document with its properties, and each failure", async () => {
  const cwd = scratchFolder({ ...project, "waybill.yaml": settings, "stamp.ts": stamp, "in.txt": "R,1,2.5\nX,2\n" });
  const { code, stdout } = await waybill(["pipeline", "run", "Rows.btp", "in.txt"], { cwd });
  expect(stdout).toMatch(
    /^Document 1\n.*urn:props#Total = 2.5\n {2}Mark = "from the btp"\n<.*Document 2 failed: Line 2.*\nX,2\n/s,
  );
  expect([code, stdout.split("\n").at(-2)]).toEqual([1, "2 documents, 1 failed."]);

  const args = ["pipeline", "run", "Shop.Rows", "in.txt", "--json", "--out", "out", "--set", "mark=port"];
  const [first, second] = JSON.parse((await waybill(args, { cwd })).stdout);
  expect([first.promoted.Mark, readFileSync(join(cwd, second.saved), "utf8")]).toEqual(["port", "X,2\n"]);

  const listed = await waybill(["pipeline", "run", "Acme.Stamp", "in.txt", "--set", "Acme.Stamp.mark=own"], { cwd });
  expect(listed.stdout).toContain('Mark = "own"');
});

test("pipeline run prints what a send pipeline makes, and names what stops a pipeline", async () => {
  const cwd = scratchFolder({ ...project, "order.xml": order("<Region/>"), "bad.xml": batch(`${order()}\n<Other/>`) });
  const run = (...args) => waybill(["pipeline", "run", ...args], { cwd });
  const [sent, bad, needsCode] = await Promise.all([
    run("xmlAssembler,jsonEncoder", "order.xml", "--property", "urn:props#Region=EU"),
    run("XMLReceive", "bad.xml", "--summary"),
    run("Rows.btp", "order.xml"),
  ]);
  expect(sent).toMatchObject({ code: 0, stdout: '{"Order":{"Region":"EU"}}' });
  expect(bad).toMatchObject({ code: 1, stderr: expect.stringMatching(/bad.xml:2:1: The message type Other/) });
  expect(needsCode).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Rows.btp:\d+:\d+: The application has no source for the component Acme.Stamp/),
  });
});

test("F5 PIPE-16 a node suspends each bad record alone, and one that is resumed goes on from where it failed", async () => {
  const ports = `receivePorts:
  Rows:
    locations:
      Folder: { adapter: file, folder: in, mask: "*.txt", pipeline: Rows.btp }
sendPorts:
  Out: { filter: Mark exists, adapter: file, folder: out, pipeline: [flatFileAssembler] }
`;
  const cwd = scratchFolder({ ...project, "waybill.yaml": settings + ports, "stamp.ts": stamp });
  await startServer(["run"], { cwd });
  drop(join(cwd, "in/rows.txt"), "R,1,1\r\nR,late,2\r\nR,3,three\r\nR,4,4\r\n");
  const expectState = async (sent, suspended) => {
    expect(textsIn(join(cwd, "out")).sort()).toEqual(sent);
    expect(await instances({ cwd }, "--status", "suspended")).toHaveLength(suspended);
  };
  await eventually(() => expectState(["R,1,1\r\n", "R,4,4\r\n"], 2));
  writeFileSync(join(cwd, "mended"), "");
  await waybill(["instances", "resume", "--all"], { cwd });
  await eventually(() => expectState(["R,1,1\r\n", "R,4,4\r\n", "R,late,2\r\n"], 1));
});

test("pipeline run holds an input, and what it unpacks to, to the application's limits", async () => {
  const cwd = scratchFolder({
    "waybill.yaml": "limits: { bodyBytes: 1KB, xmlDepth: 2 }\nmessages: { A: { type: a } }",
    "fits.txt": "x".repeat(1_024),
    "over.txt": "x".repeat(1_025),
    "large.txt": "x".repeat(2_000_000),
    "deep.xml": "<a><b><c/></b></a>",
  });
  writeFileSync(join(cwd, "packed.zip"), zipSync({ a: new Uint8Array(1_025) }));
  const run = async (pipeline: string, file: string) => {
    const { code, stdout, stderr } = await waybill(["pipeline", "run", pipeline, file, "--summary"], { cwd });
    return `${code} ${stdout}${stderr}`;
  };
  expect(await run("PassThruReceive", "fits.txt")).toMatch(/^0 /);
  expect(await run("PassThruReceive", "over.txt")).toMatch(/^1 [^]*over\.txt[^]*limits\.bodyBytes/);
  expect(await run("PassThruReceive", "large.txt")).toMatch(/^1 [^]*large\.txt[^]*limits\.bodyBytes/);
  expect(await run("zipDecoder", "packed.zip")).toMatch(/^1 [^]*limits\.bodyBytes/);
  expect(await run("XMLReceive", "deep.xml")).toMatch(/^1 [^]*limits\.xmlDepth/);
}, 60_000);
