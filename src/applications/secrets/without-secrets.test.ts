import fc from "fast-check";
import { expect, test } from "vitest";
import { scratchFolder } from "../../base/test-support/scratch.ts";
import { escapeText, utf16 } from "../../xml/index.ts";
import { layersOfBundle } from "../bundle-layers.ts";
import { createBundle, type Bundle } from "../bundle.ts";
import { loadBundle, loadFolder } from "../load.ts";
import { settingsIn } from "../references.ts";
import { plainOf } from "../settings/setting.ts";
import { bundleTree } from "../sources/file-tree.ts";
import { bindingsText, sendPort, transport } from "../test-support/bindings.ts";
import { Workspace } from "../workspace.ts";
import { maskByName, maskByValue } from "./mask-bindings.ts";
import { withoutSecrets } from "./without-secrets.ts";

const bundleOf = (files: Record<string, string | Buffer>, env?: string) =>
  createBundle({
    baseFolder: "/shop",
    bindings: undefined,
    env,
    files: new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])),
  });
const textOf = ({ files }: Bundle) => [...files.values()].join("\n");
function settingsOf(bundle: Bundle, environment = {}) {
  const workspace = new Workspace(bundleTree(bundle.files), "/shop", environment, bundle.secrets);
  return plainOf(settingsIn(layersOfBundle(workspace, bundle)));
}
const httpBindings = (password: string) => {
  const options = `<AuthenticationScheme>Basic</AuthenticationScheme><Username>u</Username><Password vt="8">${escapeText(password)}</Password>`;
  return bindingsText({
    sendPorts: [sendPort("Out", transport({ type: "HTTP", address: "http://localhost/", options }))],
  });
};

test("F26 any password leaves a binding file and waybill.yaml, and the settings stay the same", () => {
  const moves = (tail: string) => {
    const password = `hunter${tail}2`;
    const bundle = bundleOf({
      "bindings.xml": utf16.encode(`\uFEFF${httpBindings(password)}`),
      "waybill.yaml": `sendPorts:\n  Other: { adapter: http, token: ${JSON.stringify(password)}, url: "http://localhost/" }\n`,
    });
    const clean = withoutSecrets(bundle);
    expect(textOf(clean)).not.toMatch(/h\0?u\0?n\0?t\0?e\0?r/);
    expect([...clean.typed!]).toEqual([
      ["sendPorts.Out.password", password],
      ["sendPorts.Other.token", password],
    ]);
    expect(settingsOf(clean)).toEqual(settingsOf(bundle));
    expect(withoutSecrets(clean).hash).toBe(clean.hash);
  };
  fc.assert(fc.property(fc.string({ unit: fc.constantFrom(..."<>&\"';:/=$é #*".split("")) }), moves), {
    seed: 1,
    numRuns: 60,
  });
});

test("anchors, block texts, overlays, comments and defaults lose their passwords, and references stay", () => {
  const bundle = bundleOf(
    {
      "waybill.yaml": `name: shop
# password: hunter-old
settings: { Db: "Server=a;Password=hunter-db;", Colour: red }
sendPorts:
  A:
    adapter: http
    url: http://u:hunter-url@localhost/
    password: &shared hunter-shared
    headers: { Accept: text/xml, X-Partner: hunter-header, X-Key: "Key \${KEY}" }
  B:
    adapter: http
    password: *shared
    token: \${TOKEN:-hunter-default}
    tls:
      passphrase: |
        hunter-block
      keyFile: k.pem
`,
      "waybill.prod.yaml": "sendPorts: { A: { password: hunter-prod } }",
      "waybill.test.yaml": "sendPorts: { A: { password: hunter-test } }",
    },
    "prod",
  );
  const clean = withoutSecrets(bundle);
  expect(textOf(clean)).not.toContain("hunter");
  expect(textOf(clean)).toMatch(/Colour: red[^]*Accept: text\/xml.*Key \$\{KEY\}/);
  expect([...clean.typed!.values()]).not.toContain("hunter-test");
  expect(clean.typed!.get("shop.settings.Db")).toBe("Server=a;Password=hunter-db;");
  for (const environment of [{ KEY: "k" }, { KEY: "k", TOKEN: "t" }])
    expect(settingsOf(clean, environment)).toEqual(settingsOf(bundle, environment));
});

test.each([
  ["<ProxyPassword vt='8'>a&amp;b</ProxyPassword>", "<ProxyPassword vt='8'>******</ProxyPassword>"],
  ["<password><![CDATA[a<b]]></password>", "<password>******</password>"],
  ['<c userName="u" password="a;b" x="y"/>', '<c userName="u" password="******" x="y"/>'],
  ["<C>Server=s;Pwd=a&amp;b;User=u</C><D>Password=c</D>", "<C>Server=s;Pwd=******;User=u</C><D>Password=******</D>"],
  ['<W>{"token": "a\\"b","user":"u"}</W>', '<W>{"token": "******","user":"u"}</W>'],
  ['<a text="User=u;Password=" PublicKeyToken="31bf"/>', undefined],
  ["<Address>ftp://u:pw@host/</Address>", "<Address>ftp://u:******@host/</Address>"],
  ["<HttpHeaders>Accept: a/b\nX-Key: k</HttpHeaders>", "<HttpHeaders>Accept: a/b\nX-Key: ******</HttpHeaders>"],
  ['<UsePassword vt="11">-1</UsePassword><Password vt="1" /><Password>${PW}</Password>', undefined],
])("%s is masked at any depth of escaping", (xml, expected = xml) => {
  for (const escape of [String, escapeText, (text: string) => escapeText(escapeText(text))])
    expect(maskByName(escape(xml))).toBe(escape(expected));
});

test("an option that only its adapter knows to be secret is masked by its value", () => {
  const xml = (pin: string) =>
    `<Name>a&amp;b</Name><TransportTypeData>${escapeText(`<Pin>${pin}</Pin>`)}</TransportTypeData>`;
  expect(maskByValue(xml("a&amp;b"), ["a&b"])).toBe(xml("******"));
});

test("the secrets of a user's adapter leave too", async () => {
  const folder = scratchFolder({
    "waybill.yaml": "adapters: { safe: safe.ts }\nsendPorts: { Out: { adapter: safe, combination: hunter2 } }",
    "safe.ts": `import { defineAdapter, field, z } from "waybill";
      export default defineAdapter({ name: "safe", summary: "", send: {
        settings: z.strictObject({ combination: field.secret("") }), endpoint: () => ({ transportType: "S", address: "" }) } });`,
  });
  const { bundle, problems } = await loadFolder({ folder, environment: {} });
  expect(problems).toEqual([]);
  expect(textOf(bundle)).not.toContain("hunter2");
});

test("F26 every secret that is to be supplied is listed, unless its port is not in use", async () => {
  const yaml = `sendPorts:
    Hook: { adapter: http, url: "\${secret:hook}" }
    Idle: { adapter: http, url: "\${secret:idle}", state: unenlisted }`;
  const bundle = bundleOf({ "bindings.xml": httpBindings("******"), "waybill.yaml": yaml });
  const { problems } = await loadBundle(bundle, { environment: {} });
  expect(problems.map(({ code, symbol }) => `${code} ${symbol}`)).toEqual([
    "secrets.missing sendPorts.Out.password",
    "secrets.missing hook",
  ]);
});
