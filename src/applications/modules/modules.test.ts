import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { scratchFolder } from "../../base/test-support/scratch.ts";
import { loadBundle } from "../load.ts";
import { folderSources } from "../test-support/folder-sources.ts";
import { load } from "../test-support/loading.ts";
import { Modules } from "./modules.ts";
import { lookAlike, outlineOf } from "./outline.ts";

const settings =
  "components: { stamp: code\\Stamp.ts }\nsendPorts: { P: { adapter: file, folder: out, pipeline: [stamp] } }";

async function exportOf(files) {
  const folder = scratchFolder(files);
  return (await new Modules(folderSources(folder), folder, {}).compile("main.ts")).value.load();
}

test("a module is bundled with its imports, and gets the running library rather than one installed beside it", async () => {
  const exported = await exportOf({
    "main.ts": `import { propertyKey } from "waybill"; import old from "old"; import rates from "./rates.json";
      export default [propertyKey("urn:a", "B"), old, await Promise.resolve(rates.vat as number)];`,
    "rates.json": '{ "vat": 25 }',
    "node_modules/old/index.js": 'module.exports = require("node:path").posix.sep;',
    "node_modules/waybill/index.js": 'exports.propertyKey = () => "stale";',
  });
  expect(exported).toEqual(["urn:a#B", "/", 25]);
});

test("a module loads although no temporary file can be written", async () => {
  const folder = scratchFolder({
    "main.ts": 'import { propertyKey } from "waybill"; export default propertyKey("urn:a", "B");',
  });
  const { value: module } = await new Modules(folderSources(folder), folder, {}).compile("main.ts");
  vi.stubEnv("TMPDIR", join(folder, "missing"));
  expect(await module.load()).toBe("urn:a#B");
});

test("loading runs no module, and a bundle holds it built, under the same name wherever its folder is", async () => {
  const files = {
    "waybill.yaml": settings,
    "code/stamp.ts": 'import "./fail.ts"; export default {};',
    "code/fail.ts": 'throw new Error("evaluated");',
  };
  const { problems, bundle } = await load(files);
  expect(problems).toEqual([]);
  expect([...bundle.files.keys()].filter((path) => path.endsWith(".ts"))).toEqual([]);
  expect((await load(files)).bundle.hash).toBe(bundle.hash);
  expect((await load({ ...files, "code/fail.ts": "console.log(1);" })).bundle.hash).not.toBe(bundle.hash);

  const { application } = await loadBundle(bundle, { environment: {}, baseFolder: scratchFolder() });
  expect(application.sendPorts[0].pipelines.send.runsUserCode).toBe(true);
});

test("an outline keeps the names of a class, and runs none of it", () => {
  class Base {
    inherited() {}
  }
  class Tax extends Base {
    static rates = [25, 12];
    static of() {}
  }
  const Alike = lookAlike(structuredClone(outlineOf(Tax)));
  expect(Alike.rates).toEqual([25, 12]);
  expect(Alike.prototype.inherited).toBeTypeOf("function");
  expect(Alike.prototype.missing).toBeUndefined();
  expect(() => Alike.of()).toThrow("outside a worker");
});

test.each([
  ["a syntax error", { "code/stamp.ts": "\nexport default {" }, "code/stamp.ts:2:17"],
  ["a missing import", { "code/stamp.ts": 'export { default } from "./gone.ts";' }, "./gone.ts"],
  ["no default export", { "code/stamp.ts": "export const stamp = 1;" }, "no default export"],
  ["a missing file", {}, "no file code/Stamp.ts"],
])("refuses %s where waybill.yaml names the module", async (_, files, words) => {
  const { problems } = await load({ "waybill.yaml": settings, ...files });
  expect(problems[0]).toMatch(/^waybill.yaml:1:22: Component "stamp"/);
  expect(problems[0]).toContain(words);
});
