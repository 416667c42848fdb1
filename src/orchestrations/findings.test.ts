import fc from "fast-check";
import { expect, test } from "vitest";
import {
  activate,
  base,
  designedService,
  direct,
  findingsOf,
  project,
  scope,
  service,
} from "./test-support/project.ts";

const atomic = (body: string, more = {}) => scope(body, { kind: "atomic transaction Work", ...more });
const long = (name: string, body: string, more = {}) =>
  scope(body, { kind: `longrunning transaction ${name}`, ...more });
const declare = `System.Int32 n; message System.Xml.XmlDocument any; ${direct()} port implements Documents Box;`;

test.each([
  ["ORC-01", `delay new System.TimeSpan(1); ${activate}`, "activation"],
  ["ORC-01", `${activate} receive (In.Reply, reply);`, "activation"],
  ["ORC-01", `${activate} (Shop.Id exists) receive (In.Reply, reply, byId);`, "syntax"],
  ["ORC-04", `${activate} other = order;`, "outside-construct"],
  ["ORC-04", `${activate} construct other { other = order; order.Note = "x"; }`, "outside-construct"],
  ["ORC-04", `${activate} construct other { }`, "unassigned"],
  [
    "ORC-04",
    `${activate} if (order.Count > 1) { construct other { other = order; } } send (Out.Order, other);`,
    "unassigned",
  ],
  ["ORC-04", `${activate} n = n + 1;`, "unassigned"],
  ["ORC-06", `${activate} n = order.Absent;`, "not-distinguished"],
  [
    "ORC-10",
    `listen { until activate receive (In.Order, order) { } timeout new System.TimeSpan(1) { } }`,
    "activation",
  ],
  ["ORC-13", activate + atomic("suspend;"), "atomic"],
  ["ORC-14", "call Flow ();", "call-cycle"],
  ["ORC-15", `${activate} exec Flow ();`, "activation"],
  ["ORC-20", `parallel { task { activate receive (In.Order, order, initialize byId); } task { } }`, "activation"],
  ["ORC-25", "activate receive (Box.Any, any);", "activation"],
  ["ORC-29", activate + scope(atomic("")), "nesting"],
  ["ORC-29", activate + scope(scope("", { kind: "synchronized" }), { kind: "synchronized" }), "nesting"],
  ["ORC-29", activate + atomic(long("Inner", "")), "nesting"],
  ["ORC-29", activate + scope("", { declare: "System.Int32 n;" }), "name-in-use"],
  ["ORC-30", `${activate} throw;`, "rethrow"],
  ["ORC-33", activate + atomic("", { catches: "catch { }" }), "nesting"],
  ["ORC-33", activate + atomic("send (Service.Ask, order); receive (Service.Ask, reply);"), "atomic"],
  ["ORC-33", activate + atomic("send (Out.Order, order, initialize byId); receive (In.Reply, reply, byId);"), "atomic"],
  ["ORC-33", activate + scope("", { declare: "Plain plain;" }), "not-serializable"],
  ["ORC-37", `${activate} ${atomic("")} compensate Work ();`, "compensate"],
  [
    "ORC-37",
    activate + long("Outer", long("Middle", atomic("")), { catches: "catch { compensate Work (); }" }),
    "compensate",
  ],
  ["ORC-45", `${activate} for (n = 0; n < 2; n = n + 1) { }`, "syntax"],
  ["A port", `${activate} send (Out.Reply, order);`, "message-type"],
  ["A port", `${activate} send (In.Order, order);`, "direction"],
  ["A design", `${activate}\n#error "No Operation."\n`, "unfinished"],
])("%s refuses %s", async (_, body, code) => {
  expect(await findingsOf(service(body, { declare }))).toMatchObject([
    { code: `xlang.${code}`, kind: "invalid", file: "Flow0.odx" },
  ]);
});

test("ORC-29 scopes nest more than 21 deep", async () => {
  const nested = Array.from({ length: 40 }).reduce<string>((inner, _, depth) => long(`Level${depth}`, inner), "");
  expect(await findingsOf(service(activate + nested))).toEqual([]);
});

test.each([
  ["Acme.Rates.Look(order);", "", "Acme.Rates"],
  ["n = order(Shop.Absent);", "System.Int32 n;", "Shop.Absent"],
  ["send (Out.Any, gone);", "message Shop.Gone gone;", "Shop.Gone"],
  ["call Shop.Nobody ();", "", "Shop.Nobody"],
  [
    'construct reply { transform (reply) = Shop.Accept (gone); xpath(reply, "/*") = xpath(reply, "string(/*)"); }',
    "message Shop.Gone gone;",
    "Shop.Gone",
  ],
  ["construct reply { transform (reply) = Shop.NoMap (order); }", "", "Shop.NoMap"],
  ["send (Link[Documents].Order, order);", "servicelink uses Buying.Seller Link;", "Buying.Seller"],
])("what is missing is named once, with its shape and line: %s", async (body, declared, symbol) => {
  expect(await findingsOf(service(activate + body, { declare: declared }))).toMatchObject([
    { symbol, line: expect.any(Number), message: expect.stringMatching(/^In "/) },
  ]);
});

test.each([
  ["qty = 100 / qtty;", "invalid", 'Nothing named qtty is declared here. Did you mean "qty"?'],
  ["qtty = 1;", "invalid", 'Did you mean "qty"?'],
  ["say(ordr(Shop.Id));", "invalid", 'Did you mean "order"?'],
  ["qty = quantity;", "invalid", "Nothing named quantity is declared here. Declare it, or correct the name."],
  ["say(ordre.Note);", "needs-code", 'supply it in TypeScript. Did you mean "order"?'],
  ["Pty.Open();", "needs-code", "supply it in TypeScript."],
])("only a name before a dot can be an absent type: %s", async (body, kind, ending) => {
  const [finding] = await findingsOf(service(activate + body, { declare: "System.Int32 qty;" }));
  expect([finding!.kind, finding!.message.slice(-ending.length)]).toEqual([kind, ending]);
});

test.each([
  ["n = System.Math.Abz(1);", "Abs"],
  ["n = Math.Abz(1);", "System.Math"],
  ["n = Math.Abs(1);", "System.Math"],
  ["n = order.Note.Lenght;", "Length"],
  ["say(order.Note.ToUper());", "ToUpper"],
  ["n = Calls.next();", "Next"],
  ["n = (System.Int32)System.DayOfWeek.Mondy;", "Monday"],
  ["n = order.Cuont;", "Count"],
  ["say(order.Cuont.ToString());", "Count"],
  ["construct pair { pair.frist = order; }", "first"],
  ["send (Outt.Order, order);", "Out"],
  ["send (Out.Ordr, order);", "Order"],
  ["send (Out.Order, ordr);", "order"],
  ["send (Out.Order, order, initialize byID);", "byId"],
  ["receive (In.Reply, reply, bId);", "byId"],
  ["say(byID(Shop.Id));", "byId"],
  [scope("", { catches: "catch (Service.Ask.Refuzed why) { }" }), "Refused"],
  [long("Outer", atomic(""), { catches: "catch { compensate Wrok (); }" }), "Work"],
  ["n = System.Math.Abs(1, 2);", undefined],
  ["n = System.Math.Quaternion(1);", undefined],
  ["n = order.Warehouse;", undefined],
  ["send (byID.Order, order);", undefined],
])("a slip gets the name that was meant, if one of its sort is near: %s", async (body, meant) => {
  const findings = await findingsOf(service(activate + body, { declare: "System.Int32 n; message Pair pair;" }));
  expect(findings.map(({ message }) => /Did you mean "(.*)"\?$/.exec(message)?.[1])).toEqual([meant]);
});

test.each([
  ["1", "an int"],
  ["1u", "a uint"],
  ['"1"', "a string"],
])("a delay of %s is said to be %s", async (value, words) => {
  const [finding] = await findingsOf(service(`${activate} delay ${value};`));
  expect(finding!.message).toContain(`and this is ${words}.`);
});

test.each([
  [7, 'A "}" is missing, probably for the "{" in line 5.'],
  [8, 'A "}" is missing, probably for the "{" in line 3.'],
  [10, 'A "}" is missing, probably for the "{" in line 1.'],
])("a brace that is left out of line %i is said to be missing", async (line, words) => {
  const lines = ["module Shop {", " service Flow {", "  body () {", "   if (true)", "   {", "    suspend;", "   }"];
  const text = [...lines, "  }", " }", "}"].with(line - 1, "").join("\n");
  expect(await findingsOf(text)).toMatchObject([
    { code: "xlang.syntax", message: `${words} Correct the orchestration, and save it again.` },
  ]);
});

test("the shape before a statement that was added by hand is not blamed for it", async () => {
  expect(await findingsOf(designedService(`@Take ${activate} @Count Calls.Next();\n delay 1;`))).toMatchObject([
    { line: 9, message: expect.stringMatching(/^In "delay at line 9": A wait needs/) },
  ]);
});

test.each([
  ["@Count\nn = 1\n@Pass\nsend (Out.Order, order);", "Count", 10, 6],
  ["@Count\nn = 1;\nn = 2 // Twice.\n\nn = 3;", "Count", 11, 6],
  ["@Pass\nsend (Out.Order, order)\n@Count\nn = 1\n", "Pass", 10, 24],
  ["@Choose if (n > 0) { @Stop\nterminate\n}", "Stop", 10, 10],
  ["@Pause\nsuspend\n@Count\nn = 1;", "Pause", 10, 8],
  ["@Count n = 1;\ndelay new System.TimeSpan(1)\n@Again\nn = 2;", "delay at line 10", 10, 29],
  ["@Group scope {\nSystem.Int32 m\nbody { } }", "Group", 10, 15],
])("a semicolon is missed where its statement ends: %j", async (body, shape, line, column) => {
  const message = `In "${shape}": A ";" is missing at the end of the statement. Correct the orchestration, and save it again.`;
  expect(await findingsOf(designedService(`@Take ${activate} n = 0;\n${body}`, { declare }))).toMatchObject([
    { code: "xlang.syntax", file: "Flow0.odx", line, column, message },
  ]);
});

test.each([
  ["@Count n = 1 n = 2;", /^In "Count": Expected ";" at "n = 2;/],
  ["@Count n = 1\n@Again\nn = (;", /^A ";" is missing/],
])("a missing semicolon is reported before what follows it: %j", async (body, message) => {
  expect(await findingsOf(designedService(`@Take ${activate} ${body}`, { declare }))).toMatchObject([
    { line: 8, message: expect.stringMatching(message) },
  ]);
});

test("an index may start a line", async () => {
  expect(await findingsOf(service(`${activate} n = order.Note\n[Calls.Next()];`, { declare }))).toEqual([]);
});

test("a file reads the same in any encoding and with any line ends", async () => {
  const text = service(`${activate} // Café\n say("é");`);
  const saved = [
    `\ufeff${text}`,
    text.replaceAll("\n", "\r\n"),
    text.replaceAll("\n", "\r"),
    Buffer.from(`\ufeff${text}`, "utf16le"),
  ];
  for (const each of saved) expect((await project([each]).compiled)[0]!.value?.name).toBe("Shop.Flow");
});

test("only what may never return counts as user code", async () => {
  const bodies = [
    "say(order.Note.ToUpper());",
    "Calls.Next();",
    'System.Text.RegularExpressions.Regex.IsMatch("a", order.Note);',
    `say(xpath(order, "string(/*[local-name() = 'Order']/*[2]/text())"));`,
    'say(xpath(order, "string(/r/l[not(sku = preceding-sibling::l/sku)])"));',
    'say(xpath(order, "string(/r/l[sku = /r/l/other])"));',
    "say(xpath(order, order.Note));",
  ];
  const compiled = await project(bodies.map((body) => service(activate + body))).compiled;
  expect(compiled.map(({ value }) => value!.runsUserCode)).toEqual([false, true, true, false, true, true, true]);
});

test("mutated source gives an orchestration or findings, and never a crash", async () => {
  const inner = atomic(
    `construct other { other = order; other(*) = order(*); xpath(other, "//Id") = order(Shop.Id); } send (Out.Order, other, byId);`,
    { undo: `say("x");` },
  );
  const body = `activate (Shop.Id exists && Shop.Count > 1 || BTS.Operation == "x") receive (In.Order, order, initialize byId); n = (System.Int32)order.Total;
    ${long("Outer", `${inner} send (Service.Ask, order); receive (Service.Ask, reply);`, { catches: `catch (Service.Ask.Refused why) { compensate Work (); } catch (${base}.XLANGsException e) { throw; }` })}
    parallel { task { while (n > 0) { n = n - 1; } } task { listen { until receive (In.Reply, reply, byId) { suspend "s"; } timeout new System.TimeSpan(1) { terminate; } } } }
    if (succeeded(Outer)) { construct reply { transform (reply) = Shop.Accept (order); } exec Idle (); }`;
  const source = service(body, { declare });
  expect(await findingsOf(source)).toEqual([]);
  const tokens = source.match(/"[^"]*"|\w+|[^\s\w]+?=?/g)!;
  const places = tokens.map((_, index) => index);
  const anywhere = fc.constantFrom(...places);
  const atName = fc.constantFrom(
    ...places.filter((at) => /^([A-Z"]|n$|order|other|reply|why|byId|any)/.test(tokens[at]!)),
  );
  // Most swap names, since only what still parses gets to the compiler.
  const swap = fc.tuple(atName, fc.constant(1), fc.tuple(atName));
  const edits = fc.array(fc.oneof(swap, swap, fc.tuple(anywhere, fc.nat(1), fc.array(anywhere, { maxLength: 1 }))), {
    minLength: 1,
    maxLength: 2,
  });
  const mutants = fc.sample(edits, { seed: 6, numRuns: 300 }).map((list, number) => {
    const mutant = [...tokens];
    for (const [at, removed, added] of list) mutant.splice(at, removed, ...added.map((index) => tokens[index]!));
    return mutant.join(" ").replaceAll("& &", "&&").replaceAll("| |", "||").replaceAll("Flow", `Flow${number}`);
  });
  const results = await project(mutants).compiled;
  expect(results.filter(({ value, findings }) => !value && findings.length === 0)).toEqual([]);
  expect(results.filter(({ findings }) => findings.some(({ code }) => code !== "xlang.syntax")).length).toBeGreaterThan(
    30,
  );
});
