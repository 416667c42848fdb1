import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { loadConversion } from "../src/applications/index.ts";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { testApplication, type TestApplication } from "../src/testing/index.ts";

const field = (name: string) =>
  `<b:property distinguished="true" xpath="/*[local-name()='Order' and namespace-uri()='']/*[local-name()='${name}' and namespace-uri()='']"/>`;
const shared = {
  "Acme.btproj": `<Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003"><PropertyGroup><RootNamespace>Acme</RootNamespace></PropertyGroup>
<ItemGroup><Schema Include="Order.xsd"><TypeName>Order</TypeName><Namespace>Acme</Namespace></Schema>
<Schema Include="Why.xsd"><TypeName>Why</TypeName><Namespace>Acme</Namespace></Schema></ItemGroup></Project>`,
  "Order.xsd": `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:b="http://schemas.microsoft.com/BizTalk/2003"><xs:element name="Order">
<xs:annotation><xs:appinfo><b:properties>${["Note", "Count", "Price"].map(field).join("")}</b:properties></xs:appinfo></xs:annotation>
<xs:complexType><xs:sequence><xs:element name="Note" type="xs:string"/><xs:element name="Count" type="xs:int"/>
<xs:element name="Price" type="xs:decimal"/></xs:sequence></xs:complexType></xs:element></xs:schema>`,
  "Why.xsd":
    '<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="Why" type="xs:string"/></xs:schema>',
  "Tally.cs": `namespace Acme { [System.Serializable] public class Tally { decimal sum;
    public void Add(decimal amount) { sum += amount; } public decimal Sum { get { return sum; } } } }`,
  "Types.odx": `module Acme { public porttype OneWay { oneway Take { Order }; };
    public porttype TwoWay { requestresponse Ask { Order, Order, Refused = Why }; }; }`,
};
const order = (count: number) => `<Order><Note>n</Note><Count>${count}</Count><Price>0.10</Price></Order>`;
const service = (name: string, declarations: string, body: string, parameters = "", kind = "") =>
  `module Acme { internal service ${kind} ${name} { ${declarations}\nbody (${parameters}) {\n${body} } } }`;
const flow = (declarations: string, body: string, kind = "") =>
  service(
    "Flow",
    `port implements OneWay In; port uses OneWay Out; message Order input; message Order output; ${declarations}`,
    `activate receive (In.Take, input);\n${body}`,
    "",
    kind,
  );
const say = (text: string) => `construct output { output = input; output.Note = ${text}; } send (Out.Take, output);`;

async function converted(files: Record<string, string>) {
  const folder = scratchFolder({ ...shared, ...files });
  const out = scratchFolder({});
  const result = await (await loadConversion()).convertFolder({ folder, out, environment: {} });
  return { folder, out, ...result, read: (path: string) => readFileSync(join(out, path), "utf8") };
}

/** Runs the .odx files and their conversion, with a restart and an hour after each order, and gives the notes sent. */
async function notesOfBoth(
  files: Record<string, string>,
  staying: string[] = [],
  prepare?: (app: TestApplication) => void,
) {
  const { folder, out, files: results } = await converted(files);
  expect(results.filter(({ to }) => !to).map(({ path }) => path)).toEqual(staying);
  const sent = [];
  for (const where of [folder, out]) {
    const app = await testApplication(where, { partial: true });
    onTestFinished(() => app.close());
    prepare?.(app);
    for (const count of [7, 0]) {
      await app.submit("In", order(count));
      await app.restart();
      await app.advance("1h");
    }
    sent.push({ texts: app.sent("Out").map(({ text }) => text), suspended: (await app.suspended()).length });
  }
  expect(sent[1]).toEqual(sent[0]);
  return sent[0]!.texts.map((text) => /<Note>(.*)<\/Note>/s.exec(text)?.[1]);
}

test("decimals, integer division, dates, null text and a helper's object keep their behaviour across a wait", async () => {
  const body = `tally = new Tally(); round = 0; nothing = null; day = new System.DateTime(2024, 1, 31);
    while (round < 3) { tally.Add(input.Price); round = round + 1; delay new System.TimeSpan(0, 1, 0); }
    scope { body { ${say('"`${" + nothing + tally.Sum + " " + 20 / input.Count + " " + day.AddMonths(1).Day')} }
      exceptions { catch (System.DivideByZeroException fault) { ${say("fault.Message")} } } }`;
  const declarations = "Tally tally; System.Int32 round; System.String nothing; System.DateTime day;";
  expect(await notesOfBoth({ "Flow.odx": flow(declarations, body) })).toEqual([
    "`${0.30 2 29",
    "Attempted to divide by zero.",
  ]);
}, 60_000);

test("a flag is tested without a comparison, which the type checker would refuse after a callback", async () => {
  const body = `done = false; scope atomic transaction Once { body { done = input.Count > 0; } }
    if (done == true) { ${say('"yes"')} } if (done != true) { ${say('"no"')} }
    if (input.Count > 0 == false) { ${say('"none"')} }`;
  const files = { "Flow.odx": flow("System.Boolean done;", body, "longrunning transaction") };
  expect(await notesOfBoth(files)).toEqual(["yes", "no", "none"]);
  expect((await converted(files)).read("Flow.ts")).toMatch(/if \(done\)[^]*if \(!done\)/);
}, 60_000);

test("compensation runs when a handler asks, and not when an orchestration fails", async () => {
  const step = (name: string) =>
    `scope longrunning transaction ${name} { body { ${say(`"do ${name}"`)} } compensation () { ${say(`"undo ${name}"`)} } }`;
  const fail = 'throw new System.Exception("no");';
  const body = `scope longrunning transaction Outer { body { ${step("A")} ${step("B")} ${fail} }
      exceptions { catch { if (input.Count > 0) { compensate A; } } } } ${step("C")} ${fail}`;
  expect(await notesOfBoth({ "Flow.odx": flow("", body, "longrunning transaction") })).toEqual(
    "do A,do B,undo A,do C,do A,do B,do C".split(","),
  );
}, 60_000);

test("a started orchestration answers on a self-correlating port, and a called one sends on its caller's", async () => {
  const back =
    "[Microsoft.XLANGs.BaseTypes.DirectBinding(Microsoft.XLANGs.BaseTypes.SelfCorrelating.On)] port implements OneWay Back;";
  const body = `exec Child (input, Back); count = 1;
    listen { until receive (Back.Take, output) { call Teller (output, Out, ref count); ${say('"count " + count')} }
      timeout new System.TimeSpan(0, 5, 0) { ${say('"late"')} } }`;
  const files = {
    "Flow.odx": flow(`${back} System.Int32 count;`, body),
    "Child.odx": service(
      "Child",
      "",
      "if (given.Count > 0) { send (Reply.Take, given); }",
      "message Order given, port uses OneWay Reply",
    ),
    "Teller.odx": service(
      "Teller",
      "",
      "send (To.Take, given); n = n * 5;",
      "message Order given, port uses OneWay To, ref System.Int32 n",
    ),
  };
  expect(await notesOfBoth(files)).toEqual(["n", "count 5", "late"]);
}, 60_000);

test("a typed fault is caught as its message", async () => {
  const body = `scope { body { send (Service.Ask, input); receive (Service.Ask, output); send (Out.Take, output); }
    exceptions { catch (Service.Ask.Refused why) { text = xpath(why, "string(/Why)"); ${say("text")} } } }`;
  const answer = (app: TestApplication) =>
    app.stub("Service", ({ text }) => (text.includes(">7<") ? text : "<Why>none</Why>"));
  expect(
    await notesOfBoth({ "Flow.odx": flow("port uses TwoWay Service; System.String text;", body) }, [], answer),
  ).toEqual(["n", "none"]);
}, 60_000);

test("what has no faithful form stays by its line, and TypeScript still calls and starts it", async () => {
  const chosen = "if (given.Count < 0) { kind = null; construct made {\ntransform (made) = kind (given); } }";
  const declarations = "System.Type kind; message Order made; port uses OneWay Out;";
  const files = {
    "Flow.odx": flow("System.String text;", `call Old (input, out text); ${say("text")} exec Late (input, 1.50m);`),
    "Old.odx": service(
      "Old",
      declarations,
      `${chosen} text = ""; scope { body { text = "" + 14 / given.Count; } exceptions { catch (System.Exception e) { text = e.Message; } } }`,
      "message Order given, out System.String text",
    ),
    "Late.odx": service(
      "Late",
      declarations,
      `${chosen} construct made { made = given; made.Note = "" + price; } send (Out.Take, made);`,
      "message Order given, System.Decimal price",
    ),
  };
  expect(await notesOfBoth(files, ["Late.odx", "Old.odx"])).toEqual([
    "2",
    "1.50",
    "Attempted to divide by zero.",
    "1.50",
  ]);
  const { findings } = (await converted(files)).files.find(({ path }) => path === "Old.odx")!;
  expect(findings).toMatchObject([
    { code: "convert.unsupported", line: 4, message: expect.stringContaining("chosen as it runs") },
  ]);
}, 60_000);

test("an assignment inside a condition is refused, as it would be lost", async () => {
  const { files } = await converted({
    "Flow.odx": flow("System.Int32 n;", `if (System.Int32.TryParse("1", out n)) { ${say('"" + n')} }`),
  });
  expect(files).toMatchObject([
    { to: undefined, findings: [{ line: 4, message: expect.stringContaining("inside a condition") }] },
  ]);
}, 60_000);

test("a port that the designer specified is not lent to another orchestration's unbound port of its name", async () => {
  const specified =
    '[Microsoft.XLANGs.BaseTypes.PhysicalBinding("FILE", "out/%MessageID%.xml", typeof(Microsoft.BizTalk.DefaultPipelines.XMLTransmit))] port uses';
  const plain = flow("", "send (Out.Take, input);");
  const { read } = await converted({
    "Flow.odx": plain,
    "Fixed.odx": plain.replace("Flow", "Fixed").replace("port uses", specified),
  });
  expect(Object.keys(parse(read("waybill.yaml")).sendPorts)).toEqual(["Acme.Fixed.Out"]);
}, 60_000);

test("F26 bindings become waybill.yaml, with the name of a secret in the place of a password", async () => {
  const options =
    '&lt;CustomProps&gt;&lt;Username vt="8"&gt;me&lt;/Username&gt;&lt;Password vt="8"&gt;hunter22&lt;/Password&gt;&lt;AuthenticationScheme vt="8"&gt;Basic&lt;/AuthenticationScheme&gt;&lt;/CustomProps&gt;';
  const { read, out, secrets, artifacts } = await converted({
    "Bindings.xml": `<BindingInfo><SendPortCollection><SendPort Name="Web" IsStatic="true" IsTwoWay="false">
<TransmitPipeline Name="Microsoft.BizTalk.DefaultPipelines.XMLTransmit"/><PrimaryTransport><Address>https://example.invalid/in</Address>
<TransportType Name="HTTP"/><TransportTypeData>${options}</TransportTypeData><RetryCount>2</RetryCount></PrimaryTransport>
</SendPort></SendPortCollection></BindingInfo>`,
  });
  expect(parse(read("waybill.yaml")).sendPorts.Web).toMatchObject({
    adapter: "http",
    pipeline: "XMLTransmit",
    retry: { count: 2 },
  });
  expect(read("waybill.yaml")).not.toContain("hunter22");
  expect(secrets).toHaveLength(1);
  expect(existsSync(join(out, "Bindings.xml"))).toBe(false);
  expect(artifacts.filter(({ status }) => status !== "runs")).toEqual([]);
}, 60_000);
