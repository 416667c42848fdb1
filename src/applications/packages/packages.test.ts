import fc from "fast-check";
import { unzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import { WaybillError } from "../../base/index.ts";
import { scratchFolder } from "../../base/test-support/scratch.ts";
import { loadBundle } from "../load.ts";
import { bindingsText, sendPort, transport } from "../test-support/bindings.ts";
import {
  bindingResourcePath,
  bundleFor,
  checkDigest,
  digestOf,
  exportFolder,
  readPackage,
  writePackage,
} from "./index.ts";

const packageOf = (files) => ({
  name: "orders",
  files: new Map(Object.entries<string>(files).map(([path, text]) => [path, Buffer.from(text)])),
});
const sound = packageOf({ "waybill.yaml": "name: orders", "Schémas/Order.xsd": "<x/>", "../../Common/A.xsd": "<a/>" });
const edited = (changes) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(
        Object.entries<Uint8Array>({ ...unzipSync(writePackage(sound)), ...changes }).filter(([, bytes]) => bytes),
      ),
    ),
  );
const anywhere = { env: undefined, bindings: undefined, baseFolder: "/srv" };
const addressIn = async (bundle) =>
  (await loadBundle(bundle, { environment: {} })).application.sendPorts[0].primary.endpoint["address"];

test("a package holds projects from beside its folder, and the same files give the same bytes", () => {
  expect(readPackage(writePackage(sound))).toEqual(sound);
  expect(writePackage({ ...sound, files: new Map([...sound.files].reverse()) })).toEqual(writePackage(sound));
});

test.each([
  ["has been changed", { "files/_/_/waybill.yaml": Buffer.from("name: other") }],
  ["has been removed", { "files/_/_/waybill.yaml": undefined }],
  ["has been added", { "files/_/_/more.yaml": Buffer.from("") }],
  ["has no waybill-bundle.json", { "waybill-bundle.json": Buffer.from("{") }],
  ...["../x", "files/../../x", "/etc/x", "files\\..\\x", "files/C:/x", "files//x", "x"].map((path) => [
    "not one inside a bundle",
    { [path]: Buffer.from("") },
  ]),
] as [string, object][])("a package is refused: %s (%#)", (reason, changes) => {
  expect(() => readPackage(edited(changes), "a.waybill")).toThrow(new RegExp(`^a.waybill .*${reason}`));
});

test("a package that was made anew is told from the one whose digest was noted", () => {
  expect(() => checkDigest(sound, digestOf(sound).toUpperCase())).not.toThrow();
  expect(() => checkDigest(packageOf({ "waybill.yaml": "name: orders" }), digestOf(sound))).toThrow(
    "not the one that was expected",
  );
});

test("an installer, and an archive that holds more than the limit, are refused by name", () => {
  expect(() => readPackage(Buffer.from("d0cf11e0a1b11ae1", "hex"))).toThrow("Windows installer");
  const crowd = Object.fromEntries(Array.from({ length: 50_001 }, (_, index) => [`files/${index}`, new Uint8Array()]));
  expect(() => readPackage(Buffer.from(zipSync(crowd, { level: 0 })))).toThrow("more than 50000 files");
});

test("a damaged package is refused, or has its files whole", () => {
  const whole = writePackage(sound);
  const place = fc.nat(whole.length - 1);
  const damage = fc.property(place, fc.nat(255), fc.option(place, { nil: undefined }), (at, byte, end) => {
    const damaged = Buffer.from(whole)
      .fill(byte, at, at + 1)
      .subarray(0, end);
    try {
      expect(readPackage(damaged).files).toEqual(sound.files);
    } catch (error) {
      if (!(error instanceof WaybillError)) throw error;
    }
  });
  fc.assert(damage, { seed: 1, numRuns: 1_000 });
});

test("one export serves every environment, and needs none of their variables", async () => {
  const folder = scratchFolder({
    "waybill.yaml": "name: orders\nsendPorts: { Out: { adapter: http } }",
    "waybill.test.yaml": "sendPorts: { Out: { url: 'http://127.0.0.1:9/test' } }",
    "waybill.prod.yaml": "sendPorts: { Out: { url: '${URL}' } }",
  });
  const packed = await exportFolder({ folder, environment: {} });
  const bundle = bundleFor(packed, { ...anywhere, env: "Test" });
  expect([...bundle.files.keys()]).toEqual(["waybill.test.yaml", "waybill.yaml"]);
  expect(await addressIn(bundle)).toBe("http://127.0.0.1:9/test");
  expect(() => bundleFor(packed, { ...anywhere, env: "production" })).toThrow("no waybill.production.yaml");
});

test("what can run nowhere is not exported", async () => {
  const folder = scratchFolder({ "waybill.yaml": "sendPorts: { Out: { adapter: fiel } }" });
  await expect(exportFolder({ folder, environment: {} })).rejects.toThrow(/waybill\.yaml:1/);
});

test("ADM-06 a package's own bindings apply first, then those for any environment, then those for the chosen one", async () => {
  const to = (folder: string) => bindingsText({ sendPorts: [sendPort("Out", transport({ address: `${folder}/x` }))] });
  const own = { "bindings.xml": to("own"), [bindingResourcePath("a.xml", "Prod")]: to("prod") };
  const general = packageOf({ ...own, [bindingResourcePath("z.xml", undefined)]: to("any") });
  expect(await addressIn(bundleFor(packageOf(own), anywhere))).toBe("own/x");
  expect(await addressIn(bundleFor(general, anywhere))).toBe("any/x");
  expect(await addressIn(bundleFor(general, { ...anywhere, env: "prod" }))).toBe("prod/x");
});

test("one of a package's binding files is chosen by its name", async () => {
  const to = (folder: string) => bindingsText({ sendPorts: [sendPort("Out", transport({ address: `${folder}/x` }))] });
  const packed = packageOf({ "Deploy/Test.xml": to("test"), "Deploy/Prod.xml": to("prod") });
  expect(await addressIn(bundleFor(packed, { ...anywhere, bindings: "prod.xml" }))).toBe("prod/x");
  expect(() => bundleFor(packed, { ...anywhere, bindings: "od.xml" })).toThrow("no binding file od.xml");
});
