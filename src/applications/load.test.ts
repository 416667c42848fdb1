import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadBundle, loadFolder } from "./load.ts";
import { bindingsText, filter, propertySchema, sendPort, transport } from "./test-support/bindings.ts";
import { scratchFolder } from "../base/test-support/scratch.ts";
import { load } from "./test-support/loading.ts";
import { projectText } from "./test-support/memory-sources.ts";

const filtering = bindingsText({ sendPorts: [sendPort("P", transport({}) + filter([["Acme.Quantity", 0, "1"]]))] });
const files = {
  "waybill.yaml": "sendPorts:\n  Q: { adapter: http, url: 'http://127.0.0.1:9/${TOKEN}' }",
  "waybill.prod.yaml": "name: production",
  "waybill.test.yaml": "name: test",
  "Schemas/Acme.btproj": projectText("Acme", ["Props.xsd"]),
  "Schemas/Props.xsd": propertySchema,
  "Unused/Unused.btproj": projectText("Unused", ["Map.btm"]),
  "Unused/Map.btm": "<rubbish",
  "notes.txt": "",
};

test("a bundle holds every artifact and no secret, is named by its content, and loads elsewhere", async () => {
  const loadCopy = (changes, environment) =>
    load(
      { ...files, ...changes },
      { env: "prod", environment, bindings: join(scratchFolder({ "b.xml": filtering }), "b.xml") },
    );
  const { bundle } = await loadCopy({}, { TOKEN: "hunter2" });
  expect([...bundle.files.keys()]).toEqual([
    ".bindings/b.xml",
    "Schemas/Acme.btproj",
    "Schemas/Props.xsd",
    "Unused/Map.btm",
    "Unused/Unused.btproj",
    "waybill.prod.yaml",
    "waybill.yaml",
  ]);
  expect([...bundle.files.values()].join()).not.toContain("hunter2");
  expect((await loadCopy({ "notes.txt": "new" }, { TOKEN: "other" })).bundle.hash).toBe(bundle.hash);
  expect((await loadCopy({ "waybill.prod.yaml": "name: p" }, { TOKEN: "other" })).bundle.hash).not.toBe(bundle.hash);

  const { application } = await loadBundle(bundle, { environment: { TOKEN: "there" }, baseFolder: "/srv/app" });
  expect((await loadBundle(bundle, { environment: {} })).problems).toMatchObject([
    { message: expect.stringContaining("TOKEN") },
  ]);
  expect(application).toMatchObject({
    name: "production",
    baseFolder: "/srv/app",
    sendPorts: [
      { filter: [[{ property: "urn:props#Quantity", value: 1 }]] },
      { primary: { endpoint: { address: "http://127.0.0.1:9/…" } } },
    ],
  });
});

test("the schemas of a referenced project outside the folder are deployed, from the bundle too", async () => {
  const folder = scratchFolder({
    "App/App.btproj": projectText("App", [], ["..\\Schemas\\Acme.btproj"]),
    "App/b.xml": filtering,
    ...files,
  });
  const { bundle } = await loadFolder({ folder: join(folder, "App"), environment: {} });
  const { application } = await loadBundle(bundle, { environment: {} });
  expect(application.sendPorts[0].filter).toMatchObject([[{ property: "urn:props#Quantity" }]]);
});

test("a message in a port's folder, of any environment, is never taken for an artifact", async () => {
  const sent = bindingsText({ sendPorts: [sendPort("Intruder")] });
  const { application, bundle } = await load({
    "waybill.yaml": "sendPorts: { A: { adapter: file, folder: data/a, pipeline: XMLTransmit } }",
    "waybill.test.yaml": "sendPorts: { A: { folder: tested } }",
    "deploy/deep/b.xml": bindingsText({ sendPorts: [sendPort("B", transport({ address: "b/%MessageID%.xml" }))] }),
    ...Object.fromEntries(["data/a/1.xml", "data/a/sub/2.xsd", "tested/3.xml", "b/4.xml"].map((path) => [path, sent])),
  });
  expect(application.sendPorts.map(({ name }) => name)).toEqual(["B", "A"]);
  expect([...bundle.files.keys()]).toEqual(["deploy/deep/b.xml", "waybill.yaml"]);
});

test("a change calls for a reload if it is to a source, and never in a port's folder", async () => {
  const { changes, folder } = await load({
    "waybill.yaml": "sendPorts: { A: { adapter: file, folder: out } }",
    "sample.xml": "<a/>",
  });
  writeFileSync(join(folder, "new.xml"), bindingsText({}));
  const paths = [
    "waybill.yaml",
    "a/New.XSD",
    "new.xml",
    "sample.xml",
    "out/x.xsd",
    ".waybill/store.db",
    "node_modules/a/b.js",
  ];
  expect(paths.filter((path) => changes.callsForReload(join(folder, path)))).toEqual(paths.slice(0, 3));
  expect(["", "a", "out"].map((path) => changes.ignores(join(folder, path)))).toEqual([false, false, true]);
});

test("a folder with nothing to run says how to begin", async () => {
  expect(await load({})).toMatchObject({ application: undefined, problems: [expect.stringContaining("waybill init")] });
});
