import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { applicationOf, containing, load } from "../test-support/loading.ts";

const location = (settings, port = "") => `receivePorts:\n  R: { ${port} locations: { L: { ${settings} } } }\n`;
const port = (settings) => `sendPorts:\n  P: { ${settings} }\n`;
const inbox = "adapter: file, folder: in";
const outbox = "adapter: file, folder: out";
const partner = "adapter: http, url: 'http://127.0.0.1:9/'";

test("PORT-09 a backup transport has its own adapter and retries", async () => {
  const { sendPorts } = await applicationOf(port(`${partner}, backup: { ${outbox}, retry: { count: 1 } }`));
  expect(sendPorts[0].backup).toMatchObject({
    endpoint: { transportType: "FILE" },
    retry: { count: 1, intervalMs: 300_000 },
  });
});

test("PORT-16 a dynamic port resolves its endpoint for each message", async () => {
  expect((await applicationOf(port("dynamic: true"))).sendPorts[0].primary.endpoint).toBeTypeOf("function");
});

test("PORT-17 a two-way location has a pipeline for each direction", async () => {
  const text = location("adapter: http, route: /r, pipeline: XMLReceive, replyPipeline: XMLTransmit", "twoWay: true,");
  const { pipelines } = (await applicationOf(text)).receivePorts[0].locations[0];
  expect([pipelines.receive.name, pipelines.send.name]).toEqual(containing("XMLReceive", "XMLTransmit"));
});

test("PORT-07 a group lists its members", async () => {
  const { sendPortGroups } = await applicationOf(
    `${port(outbox)}sendPortGroups: { G: { members: [P], state: stopped } }`,
  );
  expect(sendPortGroups).toEqual([{ name: "G", state: "stopped", filter: [], members: ["P"] }]);
});

test("HOST-01 a port runs in its own host, its adapter's, or the default", async () => {
  const { receivePorts, sendPorts, hosts } = await applicationOf(`
hosts: { web: { isolated: true }, sending: , secure: { trusted: true } }
handlers: { http: { receive: web, send: sending } }
${location("adapter: http, route: /r")}
sendPorts: { A: { ${partner} }, B: { ${partner}, runOn: secure }, C: { ${outbox} } }`);
  expect([...receivePorts[0].locations, ...sendPorts].map(({ host }) => host)).toEqual([
    "web",
    "sending",
    "secure",
    "default",
  ]);
  expect(hosts).toContainEqual({ name: "secure", isolated: false, trusted: true });
});

test("HOST-02 the default host always exists, and runs whatever names no other", async () => {
  const text = `hosts: { first: {} }\n${location(inbox)}${port(outbox)}`;
  const { hosts, receivePorts, sendPorts } = await applicationOf(text);
  expect(hosts.map(({ name }) => name).sort()).toEqual(["default", "first"]);
  expect([receivePorts[0].locations[0].host, sendPorts[0].host]).toEqual(["default", "default"]);
});

test("PORT-13 an ordered dynamic port that names no key keeps one order across its addresses", async () => {
  const { sendPorts } = await applicationOf(port("dynamic: true, ordered: true"));
  expect(sendPorts[0].ordering).toEqual({ by: undefined, stopOnFailure: true });
});

test.each([
  [
    "HOST-03 a send port in an isolated host",
    `hosts: { web: { isolated: true } }\n${port(`${partner}, runOn: web`)}`,
    "is isolated",
  ],
  [
    "HOST-03 a folder in an isolated host",
    `hosts: { web: { isolated: true } }\n${location(`${inbox}, runOn: web`)}`,
    "is isolated",
  ],
  ["HOST-03 an isolated default host", "hosts: { default: { isolated: true } }", "cannot be isolated"],
  ["PORT-08 over 1,000 retries", port(`${outbox}, retry: { count: 1001 }`), "count"],
  ["an unknown host", port(`${outbox}, runOn: defualt`), 'Did you mean "default"'],
  ["an unknown member", `${port(outbox)}sendPortGroups: { G: { members: [Q] } }`, 'no send port "Q"'],
  ["an adapter that Waybill lacks", port("adapter: pigeon"), "pigeon adapter is not supported"],
  ["a two-way folder", port(`${outbox}, twoWay: true`), "cannot serve a two-way port"],
  ["a reply pipeline on a one-way port", port(`${partner}, replyPipeline: XMLReceive`), "twoWay: true"],
  ["a dynamic port with an adapter", port("dynamic: true, adapter: file"), "takes no `adapter`"],
  ["an unknown pipeline", port(`${outbox}, pipeline: XMLTransmitt`), "XMLTransmitt"],
  [
    "two locations with one name",
    `${location(inbox)}  S: { locations: { L: { adapter: file, folder: b } } }`,
    "same name",
  ],
  ["two locations on one folder", `${location(inbox)}  S: { locations: { M: { ${inbox} } } }`, "already takes"],
  ["a port in the application's own folder", location("adapter: file, folder: ."), "own folder"],
])("refuses %s", async (_, text, words) => {
  expect((await load(text)).problems).toEqual(containing(words));
});

test("what is not in use may be broken", async () => {
  const { application, warnings } = await load(
    location("adapter: pigeon, enabled: false") + port("adapter: pigeon, state: unenlisted"),
  );
  expect(application).toMatchObject({ receivePorts: [{ locations: [] }], sendPorts: [] });
  expect(warnings).toEqual(containing("left out", "left out"));
});

test("a sandbox starts all that can run, in its own folders, and reports the rest", async () => {
  const sandbox = "/nowhere/sandbox";
  const text = `${location("adapter: pigeon, loft: 3, enabled: false")}sendPorts:
  A: { adapter: http, url: "\${UNSET}", state: unenlisted, backup: { ${partner} }, schedule: { timeZone: UTC, stop: 2001-01-01 } }
  B: { dynamic: true }
  C: { ${outbox}, pipeline: Missing }`;
  const { application, problems } = await load(text, { sandbox });
  expect(problems).toEqual(containing('Send port "C"'));
  expect(application.receivePorts[0].locations).toMatchObject([
    { enabled: true, endpoint: { address: expect.stringContaining(join(sandbox, "in/L")) } },
  ]);
  expect(application.sendPorts).toMatchObject(
    ["A", "B"].map((name) => ({
      state: "started",
      backup: undefined,
      primary: { schedule: undefined, endpoint: { address: expect.stringContaining(join(sandbox, "out", name)) } },
    })),
  );
});

describe("warns", () => {
  const order = "messages: { Order: { type: 'urn:o#Order', promote: { Region: /Order/Region } } }\n";
  const warningsOf = async (text) => (await load(text)).warnings;

  test("of a filter on a property that nothing promotes", async () => {
    const reading = order + location(`${inbox}, pipeline: XMLReceive`);
    expect(await warningsOf(reading + port(`${outbox}, filter: Regoin == 1`))).toEqual(
      containing("Did you mean Region?"),
    );
    expect(await warningsOf(reading + port(`${outbox}, filter: FILE.ReceivedFileName exists`))).toEqual(
      containing("only written"),
    );
    expect(
      await warningsOf(order + location(inbox) + port(`${outbox}, filter: Region == 1 or BTS.MessageType exists`)),
    ).toEqual(containing("pipeline: XMLReceive", "pipeline: XMLReceive"));
  });

  test("F22 of retries that outlast a caller's wait", async () => {
    const service = (settings) =>
      location("adapter: http, route: /r", "twoWay: true,") + port(`${partner}, twoWay: true, ${settings}`);
    expect(await warningsOf(service("filter: BTS.ReceivePortName == 'R'"))).toEqual(
      containing("Its retries take 900 s"),
    );
    expect(await warningsOf(service("filter: BTS.ReceivePortName == 'R', retry: { count: 0 }"))).toEqual([]);
    expect(await warningsOf(service("filter: BTS.ReceivePortName == 'Other'"))).toEqual([]);
  });

  test("of a port that feeds its own input folder", async () => {
    const loop = (settings) => location(`${inbox}, mask: '*.xml'`) + port(`adapter: file, folder: ./in/, ${settings}`);
    expect(await warningsOf(loop("filter: BTS.ReceivePortName == 'R'"))).toEqual(containing("round for ever"));
    expect(await warningsOf(loop("filter: BTS.ReceivePortName == 'R', fileName: '%MessageID%.done'"))).toEqual([]);
    expect(await warningsOf(loop("filter: BTS.ReceivePortName != 'R'"))).toEqual([]);
  });
});
