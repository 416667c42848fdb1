import { expect, test } from "vitest";
import { activate, findingsOf, scope, service } from "./test-support/project.ts";

const initialize = "send (Out.Order, order, initialize byId);";
const follow = "receive (In.Reply, reply, byId);";
const either = (one: string, other = "") => `if (order.Count > 1) { ${one} } else { ${other} }`;
const both = (one: string, other: string) => `parallel { task { ${one} } task { ${other} } }`;
const undoable = (body: string, undo: string) => scope(body, { kind: "longrunning transaction Work", undo });
const callee = (body: string) =>
  service(body.replaceAll("byId", "given").replaceAll("order", "sent"), {
    name: "Inner",
    parameters: "message Order sent, correlation ById given",
  });
const call = "call Inner (order, byId);";

test("a set that nothing initializes is refused at the shape that follows it", async () => {
  expect(await findingsOf(service(`${activate} send (Out.Order, order);\n${follow}`))).toMatchObject([
    {
      code: "xlang.uninitialized-correlation",
      kind: "invalid",
      file: "Flow0.odx",
      line: 6,
      symbol: "byId",
      message: expect.stringMatching(/^In "receive at line 6": It follows the correlation set byId, which nothing/),
    },
  ]);
});

test.each([
  ["by a send", "send (Out.Order, order, byId);"],
  ["too late", follow + initialize],
  ["in the other branch of a decision", either(initialize, follow)],
  ["in a listen", `listen { until ${follow.slice(0, -1)} { } timeout new System.TimeSpan(1) { ${initialize} } }`],
  ["later in its own parallel branch", both(follow + initialize, "")],
  ["in a loop before the set is initialized", `while (order.Count > 1) { ${follow} } ${initialize}`],
  ["before the handler that initializes it", scope(follow, { catches: `catch { ${initialize} }` })],
  ["in a compensation", undoable("", follow)],
])("a set is followed uninitialized %s", async (_, body) => {
  expect(await findingsOf(service(activate + body))).toMatchObject([{ code: "xlang.uninitialized-correlation" }]);
});

test.each([
  ["one branch of a decision", either(initialize) + follow],
  ["another parallel branch", both(follow, initialize)],
  ["an earlier round of a loop", `while (order.Count > 1) { ${either(follow, initialize)} }`],
  ["the body of the scope that handles", scope(initialize, { catches: `catch { ${follow} }` })],
  ["a handler", scope("", { catches: `catch { ${initialize} }` }) + follow],
  ["what follows a transaction, for its compensation", undoable("", follow) + initialize],
  ["a compensation", undoable("", initialize) + follow],
])("a set may be initialized by %s", async (_, body) => {
  expect(await findingsOf(service(activate + body))).toEqual([]);
});

test.each([
  ["the caller", initialize + call, follow],
  ["the one that is called", call + follow, initialize],
  ["either of them", call + call, either(follow, initialize)],
  ["the one that starts another", `${initialize} exec Inner (order, byId);`, follow],
])("a set that is passed may be initialized by %s", async (_, outer, inner) => {
  expect(await findingsOf(service(activate + outer), callee(inner))).toEqual([]);
});

test("a set that neither a caller nor its callee initializes is refused", async () => {
  expect(await findingsOf(service(activate + call), callee(follow))).toMatchObject([
    { code: "xlang.uninitialized-correlation", file: "Flow1.odx", symbol: "byId" },
  ]);
});

test("a fault in the shape that initializes a set is the only finding", async () => {
  const findings = await findingsOf(service(`${activate} send (Out.Reply, order, initialize byId); ${follow}`));
  expect(findings.map(({ code }) => code)).toEqual(["xlang.message-type"]);
});
