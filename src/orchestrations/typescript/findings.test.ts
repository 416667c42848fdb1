import { expect, test } from "vitest";
import { loadFolder } from "../../applications/index.ts";
import { checked, first, project } from "./test-support/project.ts";

const wait = 'await flow.delay("1s");';
const top = 'import net from "node:net"; const other = orchestration(async (flow) => { await flow.call(other); });';

test.each([
  ["wait-in-callback", "order.body.Item.forEach(async () => { await flow.delay(1); });", "for…of"],
  ["wait-in-callback", 'await flow.run("Call", async () => { await flow.send("Out", order); });', "inside a callback"],
  ["foreign-wait", 'await fetch("http://localhost");', "flow.run"],
  ["foreign-wait", "await Promise.all([]);", "flow.parallel"],
  ["foreign-wait", "for await (const line of lines) {}", "flow.run"],
  ["not-awaited", 'flow.send("Out", order);', "Write `await`"],
  ["escaping-flow", "helper(flow);", "flow.call"],
  ["unknown-method", 'await flow.recieve("In");', "receive"],
  ["not-data", `const socket = net.connect(1); ${wait} socket.end();`, "inside one `flow.run`"],
  ["not-data", `const client = new Client(); ${wait} client.end();`, "client holds a Client"],
  ["not-data", `const twice = (n) => n * 2; ${wait} twice(1);`, "top of the file"],
  ["not-data", `function twice() {} ${wait} twice();`, "twice holds a function"],
  ["not-data", `const undo = []; undo.push(() => 1); ${wait} undo.pop();`, "undo holds a function"],
  ["assignment-in-run", 'let id; await flow.run("Call", () => { id = 1; });', "Return the value"],
  ["not-constant", "await flow.send(order.body.Id, order);", "known at deployment"],
  ["arguments", 'await flow.send("Out", order, { folow: 1 });', "follow"],
  ["arguments", 'await flow.delay("3 days");', "not a duration"],
  ["activation", 'await flow.receive("Replies", "Reply");', "{ follow }"],
  ["correlation", 'const byId = flow.correlate("OrderId"); console.log(byId);', "only for `follow`"],
  [
    "convoy",
    'const byId = flow.correlate({ OrderId: 1 }); await flow.receive("In", "Order", { follow: byId });',
    "initialize",
  ],
  [
    "uninitialized-correlation",
    'const byId = flow.correlate("OrderId"); await flow.send("Out", order, { follow: byId });',
    "{ initialize: byId }",
  ],
  ["missing-symbol", 'flow.message("Ordre", {});', "Order"],
  ["missing-symbol", 'await flow.compensate("Nothing");', "Nothing"],
  ["missing-symbol", "await flow.start(other);", "waybill.yaml"],
  ["port", 'await flow.send("In", order);', "flow.reply"],
  ["atomic", 'await flow.scope("A", () => flow.request("Out", order), { atomic: true });', "Move this out"],
  ["unsupported", "var count = 0;", "`let`"],
  ["unsupported", `order?.with(await flow.delay(1));`, "statement before"],
])("%s: %s", async (code, statement, remedy) => {
  const { path, status, findings } = await checked(`${first}\n${statement}`, { top });
  expect([path, status]).toEqual(["flow.ts", "invalid"]);
  expect(findings).toMatchObject([{ code: `flow.${code}`, line: 4, message: expect.stringContaining(remedy) }]);
});

test("a missing map, a call of itself and a syntax error have their lines", async () => {
  expect((await checked(`${first}\nawait flow.transform("Nope", order);`)).findings).toMatchObject([
    { code: "map.not-found", line: 4 },
  ]);
  expect((await checked("await flow.call(other);", { top })).findings).toMatchObject([
    { code: "flow.recursion", line: 1 },
  ]);
  expect((await checked(`${first} ${wait}\norder = 1;`)).findings).toMatchObject([{ code: "module.build", line: 4 }]);
  expect((await checked(`${first}\nif (;`)).findings).toMatchObject([{ code: "module.build", line: 4 }]);
});

test("a file as Windows saves it has the same lines", async () => {
  const text = `\ufeffimport { orchestration } from "waybill";\r\nexport default orchestration(async (flow) => {\r\n\tflow.delay(1);\r\n});\r\n`;
  expect((await checked("", { files: { "flow.ts": text } })).findings).toMatchObject([
    { code: "flow.not-awaited", line: 3 },
  ]);
});

test.each([
  [false, 'if (Number(order.body.Id) > 1) await flow.send("Out", order.with({ Id: "2" }));', ""],
  [true, "while (order) {}", ""],
  [true, "order.body.Item.map(String);", ""],
  [true, "/(a+)+$/.test(order.text);", ""],
  [true, 'await flow.run("Call", String);', ""],
  [true, "", 'import "node:os";'],
])("it needs a worker (%s): %s%s", async (runsUserCode, body, imports) => {
  const folder = project(`${first} ${body}`, { top: imports });
  const { application } = await loadFolder({ folder, environment: {}, sandbox: folder });
  expect(application!.orchestrations[0].orchestration.runsUserCode).toBe(runsUserCode);
});

test("a correlation on what its type does not promote is a warning", async () => {
  const body = 'const byId = flow.correlate({ OrderID: 1 }); await flow.receive("Replies", "Reply", { follow: byId });';
  expect(await checked(`${first}\n${body}`)).toMatchObject({
    status: "runs",
    findings: [{ code: "flow.not-promoted", line: 4, symbol: "OrderID" }],
  });
});

test("a policy that the application lacks is a warning, as it may be published apart", async () => {
  expect(await checked(`${first}\nawait flow.rules("Discounts 1.0", order);`)).toMatchObject({
    status: "runs",
    findings: [{ code: "rules.unknown-policy", line: 4, symbol: "Discounts" }],
  });
});

test("a port says what it takes, so that it can be published as a service", async () => {
  const folder = project(`${first} await flow.reply("In", order);`);
  const { application } = await loadFolder({ folder, environment: {}, sandbox: folder });
  expect(application!.orchestrations[0].orchestration.ports[0].operations).toMatchObject([
    { name: "In", request: [{ messageType: "Order" }], response: [{ messageType: undefined }] },
  ]);
});
