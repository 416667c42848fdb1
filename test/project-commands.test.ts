import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bindingsText, propertySchema, sendPort, transport } from "../src/applications/test-support/bindings.ts";
import { odx } from "../src/applications/test-support/odx.ts";
import { entryPath } from "../src/base/index.ts";
import { scratchFolder } from "../src/base/test-support/scratch.ts";

const waybill = (...args) => spawnSync(process.execPath, [entryPath("cli"), ...args], { encoding: "utf8" });

function check(files, ...options) {
  const { status, stdout } = waybill("check", scratchFolder(files), "--json", ...options);
  const { artifacts } = JSON.parse(stdout);
  return { status, artifacts, summary: artifacts.map(({ path, kind, status }) => `${path} ${kind} ${status}`) };
}

test("init makes a project that checks cleanly, and overwrites nothing", () => {
  const folder = scratchFolder({ ".gitignore": "mine" });
  expect(waybill("init", folder)).toMatchObject({ status: 0, stdout: expect.stringContaining("waybill dev") });
  expect(readFileSync(join(folder, ".gitignore"), "utf8")).toBe("mine");
  expect(waybill("check", folder)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("4 of 4 artifacts run."),
  });
  expect(waybill("init", folder)).toMatchObject({ status: 1, stderr: expect.stringContaining("already here") });
});

test("init completes the package.json that npm install has made, and keeps any other", () => {
  const manifestAfter = (text: string) => {
    const folder = scratchFolder({ "package.json": text });
    waybill("init", folder);
    return readFileSync(join(folder, "package.json"), "utf8");
  };
  const dependencies = { waybill: "git+https://example.com/waybill.git" };
  expect(JSON.parse(manifestAfter(JSON.stringify({ dependencies })))).toMatchObject({
    type: "module",
    scripts: { test: "node --test" },
    dependencies,
  });
  expect(manifestAfter('{"name":"mine"}')).toBe('{"name":"mine"}');
});

test("check reports on every artifact, whatever is wrong with the others", () => {
  const { status, artifacts, summary } = check({
    ...Object.fromEntries(
      ["xsd", "btm", "btp", "odx", "btproj"].map((ending) => [`bad/Rubbish.${ending}`, "<rubbish"]),
    ),
    "bad/Cut.xml": "<BindingInfo><SendPortCollection>",
    "Props.xsd": propertySchema,
    "Ports.xml": bindingsText({ sendPorts: [sendPort("P", transport({ address: "C:\\Out\\a.xml" }))] }),
    "Flow.odx": odx({ body: "activate receive (In.Take, input);\nAcme.Audit.Write();" }),
    "Rules.xml": '<!-- exported -->\n<brl><ruleset name="Discounts"/></brl>',
    "Words.xml": '<brl><vocabulary name="Terms"/></brl>',
    "Activities.xml": '<BAMDefinition><Activity Name="Orders"/></BAMDefinition>',
    "sample.xml": "<Order/>",
  });
  expect(status).toBe(1);
  expect(summary).toEqual([
    "Activities.xml bam runs",
    "Flow.odx orchestration needs-code",
    "Ports.xml bindings runs",
    "Props.xsd schema runs",
    "Rules.xml policy runs",
    "Words.xml vocabulary runs",
    "bad/Cut.xml bindings invalid",
    "bad/Rubbish.btm map invalid",
    "bad/Rubbish.btp pipeline invalid",
    "bad/Rubbish.btproj project invalid",
    "bad/Rubbish.odx orchestration invalid",
    "bad/Rubbish.xsd schema invalid",
  ]);
  expect(artifacts[1].findings).toMatchObject([
    { code: "csharp.missing-type", severity: "error", line: 10, symbol: "Acme.Audit" },
  ]);
  expect(artifacts[2].findings).toMatchObject([
    { code: "port.never-used" },
    { code: "file.windows-path", severity: "warning", line: 4 },
  ]);
});

test("check prints an artifact's errors once, and the setting that names it refers to them", () => {
  const { artifacts, summary } = check({
    "Flow.odx": odx({ body: "activate receive (In.Take, input);\nAcme.Audit.Write();\ndelay 1;" }),
    "waybill.yaml": "name: shop\norchestrations:\n  Acme.Flow: {}\n",
  });
  expect(summary).toEqual(["Flow.odx orchestration invalid", "waybill.yaml configuration invalid"]);
  expect(artifacts[0].findings).toMatchObject([{ code: "csharp.missing-type" }, { code: "xlang.time" }]);
  expect(artifacts[1].findings).toMatchObject([
    { code: "check.see-artifact", line: 3, message: 'Orchestration "Acme.Flow": See the errors under Flow.odx.' },
  ]);
});

test("check judges binding files that conflict one by one, and still fails", () => {
  const file = (address) => bindingsText({ sendPorts: [sendPort("P", transport({ address }))] });
  expect(check({ "test.xml": file("out/a.xml"), "prod.xml": file("out/b.xml") })).toMatchObject({
    status: 1,
    summary: [". application invalid", "prod.xml bindings runs", "test.xml bindings runs"],
  });
});

test("check evaluates users' modules, and none can spoil its report", () => {
  const { summary, artifacts } = check({
    "waybill.yaml": "components: { a: loud.ts, b: throws.ts, c: exits.ts, d: wrong.ts, e: cut.ts }",
    "loud.ts":
      'import { bodyOf } from "waybill";\nconsole.log(bodyOf.name);\nsetInterval(() => {}, 1000);\nexport default { execute() {} };',
    "throws.ts": 'interface Unused {}\n\nthrow new Error("no licence");\nexport default {};',
    "wrong.ts": "export default 1;",
    "cut.ts": "export default {",
    "exits.ts": "process.exit(0);\nexport default {};",
  });
  expect(summary).toEqual([
    "cut.ts component invalid",
    "exits.ts component invalid",
    "loud.ts component runs",
    "throws.ts component invalid",
    "waybill.yaml configuration invalid",
    "wrong.ts component invalid",
  ]);
  expect(artifacts[3].findings).toMatchObject([{ line: 3, message: expect.stringContaining("no licence") }]);
});

test("check fails for a folder that is missing or holds nothing", () => {
  expect(waybill("check", join(scratchFolder(), "missing"))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("no such folder"),
  });
  expect(check({})).toMatchObject({ status: 1, summary: [". application invalid"] });
});
