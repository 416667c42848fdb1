import { expect, test } from "vitest";
import { callApi, type Calls } from "../src/api/client.ts";
import { scratchFolder, writeFiles } from "../src/base/test-support/scratch.ts";
import { functoid, mapText, schemaText, script } from "../src/maps/test-support/drawing.ts";
import { startServer, waybill } from "./support/waybill.ts";

const flow = (body: string) => `import { orchestration } from "waybill";
export default orchestration(async (flow) => {
  const order = await flow.receive("In", undefined, { name: "Take" });
  ${body}
});`;

const application = {
  "waybill.yaml": `name: shop
limits: { userCodeMs: 1500ms }
receivePorts: { In: { locations: { Web: { adapter: http, route: /in } } } }
sendPorts:
  Out: { adapter: file, folder: out }
  Audit: { adapter: file, folder: audit, filter: BTS.ReceivePortName == "in" or BTS.MessageType exists }
orchestrations: { Flow: { file: flow.ts } }`,
  "flow.ts": flow(`try {
    if (order.text) await flow.send("Out", order, { name: "Pass on" });
  } catch {
    await flow.delay("1s", { name: "Rest" });
  }`),
  "maps/source.xsd": schemaText("Order{Id Address{Street} Line*{@Code}}"),
  "maps/target.xsd": schemaText("Invoice{Number Name Gone?}", "urn:invoice"),
  "maps/Lookup.btm": mapText({
    links: {
      "/Invoice/Number": "/Order/Line/@Code",
      "/Invoice/Gone": "/Order/Removed",
      "/Invoice/Name": functoid(
        "Value Extractor",
        functoid("Database Lookup", "/Order/Id", "Server=db;Password=hunter2;", "T", "Id"),
        "Name",
      ),
    },
  }),
  "maps/Spin.btm": mapText({
    links: {
      "/Invoice/Number": script(
        "CSharp",
        'public string Spin(string id) { while (id == "spin") {} return id; }',
        "/Order/Id",
      ),
    },
  }),
};

async function serve() {
  const where = { cwd: scratchFolder(application) };
  const server = await startServer(["run"], where);
  const token = (await waybill(["tokens", "create", "test", "--role", "administrator"], where)).stdout.trim();
  const call = <R extends keyof Calls>(route: R, input: Calls[R]["input"]) =>
    callApi(route, input, { url: server.adminUrl, token });
  return { where, server, call };
}

/** `Kind name[lane | lane]`, for each figure. */
function outline({ top, figures }: Calls["GET /orchestrations/:name"]["output"], ids: readonly number[] = top): string {
  const texts = ids.map((id) => {
    const { kind, name, lanes } = figures.find((one) => one.id === id)!;
    const inside = lanes.map((lane) => `${lane.title ?? ""}: ${outline({ top, figures } as never, lane.figures)}`);
    return lanes.length > 0 ? `${kind}[${inside.join(" | ")}]` : name;
  });
  return texts.join(", ");
}

test("an application's ways are drawn, and an orchestration as it is and as it was, with the breakpoints of now", async () => {
  const { where, call } = await serve();
  const { items } = await call("GET /applications/:name/flow", { name: "shop" });
  expect(items.map(({ from, to }) => `${from} > ${to}`).sort()).toEqual([
    "box > sendPort:Audit",
    "orchestration:Flow > sendPort:Out",
    "receiveLocation:Web > receivePort:In",
    "receivePort:In > box",
    "receivePort:In > orchestration:Flow",
    "receivePort:In > sendPort:Audit",
  ]);

  const first = "Take, scope[: decide[if: Pass on | else: ] | on failure: Rest]";
  expect(outline(await call("GET /orchestrations/:name", { name: "Flow" }))).toBe(first);
  const setBreakpoints = (...shapes: string[]) =>
    call("PUT /orchestrations/:name/breakpoints", { name: "Flow", shapes });
  await expect(setBreakpoints("Pass in")).rejects.toThrow('Flow has no shape "Pass in".');
  const { version: deployment } = await setBreakpoints("Pass on");
  expect(await setBreakpoints("Pass on")).toEqual({ version: deployment, changed: false });

  writeFiles(where.cwd, { "flow.ts": flow('await flow.send("Out", order, { name: "Pass on" });') });
  expect(await waybill(["deploy", "."], where)).toMatchObject({ code: 0 });
  expect(outline(await call("GET /orchestrations/:name", { name: "Flow" }))).toBe("Take, Pass on");
  const earlier = await call("GET /orchestrations/:name", { name: "Flow", deployment });
  expect([outline(earlier), earlier.breakpoints]).toEqual([first, []]);
});

test("a map is drawn without its passwords, and a trial reaches no database and cannot stall the node", async () => {
  const { server, call } = await serve();
  const [lookup, spin] = (await call("GET /applications/:application/maps", { application: "shop" })).items;
  const map = await call("GET /applications/:application/maps/:path", { application: "shop", path: lookup!.path });
  expect(map.drawing!.source.map(({ name }) => name)).toEqual(["Order", "Id", "Address", "Line", "@Code"]);
  expect(map.drawing!.pages[0]!.links).toHaveLength(4);
  expect(JSON.stringify(map)).toContain("Password=******");
  expect(JSON.stringify(map)).not.toContain("hunter2");

  const run = (path: string, ...inputs: string[]) =>
    call("POST /applications/:application/maps/:path/test", { application: "shop", path, inputs });
  await expect(run(lookup!.path, ...map.samples)).rejects.toThrow("not available here");
  await expect(run("../waybill.yaml", "")).rejects.toMatchObject({ status: 404 });
  await expect(run(spin!.path, "<Order>")).rejects.toMatchObject({ status: 400 });

  const endless = expect(run(spin!.path, "<Order><Id>spin</Id></Order>")).rejects.toThrow("The map maps/Spin.btm");
  expect((await server.post("/in", "<a/>")).status).toBe(202);
  await endless;
  const declared = '<?xml version="1.0" encoding="utf-16"?><Order><Id>Å</Id></Order>';
  expect((await run(spin!.path, declared)).results).toEqual([expect.stringContaining(">Å<")]);
});
