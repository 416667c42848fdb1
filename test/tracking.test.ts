import { join } from "node:path";
import PostalMime from "postal-mime";
import { expect, test } from "vitest";
import { describeWith } from "../src/adapters/remote/test-support/suites.ts";
import { OpenSmtpd } from "../src/adapters/smtp/test-support/opensmtpd.ts";
import { callApi } from "../src/api/client.ts";
import { salesXml } from "../src/bam/test-support/sales.ts";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { drop, eventually, startPartner, startServer, waybill } from "./support/waybill.ts";

const messages = `messages: { Order: { type: Order, promote: { Id: /Order/Id, To: /Order/To } } }`;
const order = (id: string, to = "nobody") => `<Order><Id>${id}</Id><To>${to}</To></Order>`;

async function running(files: Record<string, string>) {
  const cwd = scratchFolder(files);
  const server = await startServer(["run"], { cwd });
  async function as(role: string, party?: string) {
    const args = ["tokens", "create", role + (party ?? ""), "--role", role, ...(party ? ["--party", party] : [])];
    const token = (await waybill(args, { cwd })).stdout.trim();
    return ((route, input) => callApi(route, input, { url: server.adminUrl, token })) as typeof callApi;
  }
  return { cwd, server, as };
}

test("CTX-10 a message is found by its keys, its file and what its ports track, but never by a secret", async () => {
  const stamp = (name: string) => `export default { execute({ context }) {
    context.write("${name}", "${name}-" + context.text("Id")).write("SMTP.Password", "hunter2"); } };`;
  const { cwd, server, as } = await running({
    "batch.ts": stamp("Batch"),
    "label.ts": stamp("Label"),
    "waybill.yaml": `${messages}
components: { batch: batch.ts, label: label.ts }
receivePorts:
  Orders: { trackProperties: true, locations: { Folder: { adapter: file, folder: in, pipeline: [xmlDisassembler, batch] } } }
  Plain: { locations: { Web: { adapter: http, route: /in, pipeline: [xmlDisassembler, batch] } } }
sendPorts:
  Out: { filter: To == "out", trackProperties: true, adapter: file, folder: out, pipeline: [label] }
  Held: { filter: To == "held", adapter: file, folder: held, state: stopped }`,
  });
  drop(join(cwd, "in/März 1.xml"), order("0047", "out"));
  drop(join(cwd, "in/lost.xml"), order("0049"));
  await server.post("/in", order("0048", "held"));
  const [admin, operator] = await Promise.all([as("administrator"), as("operator")]);
  const idsOf = async (search: object) =>
    (await admin("GET /messages", search)).items.map(({ keys }) => keys.find(({ name }) => name === "Id")!.value);
  await eventually(async () => expect(await idsOf({ status: "completed" })).toEqual(["0047"]));
  await eventually(async () => expect(await idsOf({ key: "0049", status: "suspended" })).toEqual(["0049"]));

  for (const key of ["0047", "märz 1.XML", "Batch-0047", "Label-0047"])
    expect(await idsOf({ key }), key).toEqual(["0047"]);
  for (const key of ["47", "Batch-0048", "hunter2"]) expect(await idsOf({ key }), key).toEqual([]);
  expect(await idsOf({ port: "plain" })).toEqual(["0048"]);
  const [found] = (await operator("GET /messages", { port: "Held", key: "0048" })).items;
  expect(found).toMatchObject({ status: "waiting", origin: "Web", keys: [{ name: "Id", value: "0048" }] });
  expect((await operator("GET /messages", { property: "Id" })).items.map(({ keys }) => keys)).toEqual([[], [], []]);
  expect(await idsOf({ key: `{${found!.id.toUpperCase()}}.xml` })).toEqual(["0048"]);
  const [sent] = (await admin("GET /messages", { key: "0047" })).items;
  expect(JSON.stringify(await admin("GET /messages/:id/timeline", { id: sent!.id }))).not.toContain("hunter2");

  const listed = await waybill(["search", "0047", "--from", "1h", "--type", "order"], { cwd });
  expect(listed.stdout).toMatch(/completed +Order +Folder > Out +Id=0047 To=out .*File=März 1\.xml/);
  expect((await waybill(["search", "--to", "2020-01-01", "--json"], { cwd })).stdout).toBe("[]\n");
  expect(await waybill(["search", "--from", "3/4/27"], { cwd })).toMatchObject({ code: 2 });
});

test("each of two partners sees the messages from and to its own party, and nothing else", async () => {
  const port = (name: string, more = "") => `{ filter: To == "${name}", adapter: file, folder: ${name}${more} }`;
  const { server, as } = await running({
    "address.ts": `export default { execute({ context }) { context.write("BTS.DestinationParty", context.text("Id").split("-")[0]); } };`,
    "waybill.yaml": `${messages}
components: { address: address.ts }
parties:
  Acme: { aliases: { WindowsUser: ann }, sendPorts: [ToAcme, Shared] }
  Bolt: { aliases: { WindowsUser: bob }, sendPorts: [ToBolt, Shared] }
receivePorts:
  In:
    locations:
      Partners: { adapter: http, route: /in, pipeline: XMLReceive, users: { ann: pw-ann, bob: pw-bob } }
      Inside: { adapter: http, route: /own, pipeline: [xmlDisassembler, address] }
sendPorts:
  ToAcme: ${port("acme")}
  ToBolt: ${port("bolt", ", state: stopped")}
  Shared: ${port("shared")}
  Erp: ${port("erp")}`,
  });
  const login = (user: string) => ({ authorization: `Basic ${btoa(`${user}:pw-${user}`)}` });
  await server.post("/in", order("a1", "erp"), login("ann"));
  await server.post("/in", order("b1", "erp"), login("bob"));
  for (const [id, to] of Object.entries({
    a2: "acme",
    b2: "bolt",
    "Acme-3": "shared",
    "Bolt-3": "shared",
    x: "shared",
    "Acme-4": "erp",
  }))
    await server.post("/own", order(id, to));

  const [acme, bolt, admin] = await Promise.all([as("partner", "Acme"), as("partner", "Bolt"), as("administrator")]);
  const seen = async (call: typeof callApi, search = {}) =>
    (await call("GET /portal/messages", search)).items.map(
      ({ keys, direction, status }) => `${keys[0]!.value} ${direction} ${status}`,
    );
  await eventually(async () => {
    expect(await seen(acme)).toEqual(["Acme-3 received delivered", "a2 received delivered", "a1 sent accepted"]);
    expect(await seen(bolt)).toEqual(["Bolt-3 received delivered", "b2 received pending", "b1 sent accepted"]);
  });
  expect(await seen(acme, { direction: "sent" })).toEqual(["a1 sent accepted"]);
  expect(await seen(admin, { party: "bolt" })).toEqual(await seen(bolt));
  expect(JSON.stringify(await acme("GET /portal/messages", {}))).not.toMatch(/Erp|Partners|Inside|ToAcme/);

  const { id } = (await bolt("GET /portal/messages", { key: "b1" })).items[0]!;
  for (const key of ["b1", id]) expect(await seen(acme, { key })).toEqual([]);
  await expect(seen(acme, { party: "Bolt" })).rejects.toMatchObject({ status: 404 });
  await expect(acme("GET /messages/:id/timeline", { id })).rejects.toMatchObject({ status: 403 });
  await expect(acme("GET /messages", {})).rejects.toMatchObject({ status: 403 });
});

test("an alert that could never work is refused, with its line", async () => {
  const cwd = scratchFolder({
    "waybill.yaml": `receivePorts: { In: { locations: { Web: { adapter: http, route: /in } } } }
sendPorts: { OnCall: { adapter: file, folder: alerts } }
alerts:
  A: { suspended: {}, notify: OnCal }
  B: { silence: { at: Wbe, for: 1h }, notify: OnCall }
  C: { notify: OnCall }
  D: { noPolls: { at: In, for: 1h } }
  E: { bam: { view: Sales, above: 3 } }`,
  });
  const { artifacts } = JSON.parse((await waybill(["check", ".", "--json"], { cwd })).stdout);
  const findings = artifacts.flatMap((one) => one.findings).filter(({ code }) => /^(alert|port)\./.test(code));
  expect(findings.map(({ line, message }) => `${line} ${message}`)).toEqual([
    expect.stringMatching(/^4 .*no send port "OnCal".*OnCall/),
    expect.stringMatching(/^5 .*no port, location or orchestration "Wbe"/),
    expect.stringMatching(/^6 .*exactly one of/),
    expect.stringMatching(/^7 .*does not poll/),
    expect.stringMatching(/^8 .*need a `measure`/),
    expect.stringMatching(/^8 .*no BAM view "Sales"/),
  ]);
});

describeWith("alerts against OpenSMTPD", OpenSmtpd, (mail) => {
  test("an incident is told by mail and webhook, and its end too, once each across a restart", async () => {
    const hook = await startPartner();
    const { cwd, server } = await running({
      "waybill.yaml": `receivePorts: { In: { locations: { Folder: { adapter: file, folder: in } } } }
sendPorts:
  Mail: ${JSON.stringify({ adapter: "smtp", to: "on-call@partner.test", ...mail().login() })}
  Chat: { adapter: http, url: "${hook.url}/hook" }
alerts: { Stuck: { description: See the runbook., suspended: { at: In }, notify: [Mail, Chat] } }`,
    });
    const mails = () =>
      Promise.all(
        mail()
          .mailOf("on-call")
          .map((raw) => PostalMime.parse(raw)),
      );
    drop(join(cwd, "in/a.xml"), "<a/>");
    await eventually(async () => expect([hook.received.length, (await mails()).length]).toEqual([1, 1]));
    const [raised] = await mails();
    expect(raised).toMatchObject({
      subject: "Stuck",
      text: expect.stringMatching(/^1 message is suspended at In.*See the runbook/s),
    });
    expect(hook.received[0]!.headers["content-type"]).toBe("application/json");
    expect((await waybill(["alerts"], { cwd })).stdout).toMatch(
      /Stuck +raised .*Mail, Chat +1 or more suspended at In/,
    );

    await server.stop();
    await startServer(["run"], { cwd });
    await waybill(["instances", "terminate", "--status", "suspended", "--yes"], { cwd });
    await eventually(async () => {
      expect(hook.received.map(({ body }) => JSON.parse(body).status)).toEqual(["raised", "cleared"]);
      expect((await mails()).map(({ subject }) => subject!).sort()).toEqual(["Cleared: Stuck", "Stuck"]);
    });
  }, 90_000);

  test("BAM-11 a row is told of once and a measure until it clears, also to the subscribers of a definition", async () => {
    const hook = await startPartner();
    const { cwd, as } = await running({
      "Sales.xml": salesXml.replace("sales@example.com", "sales@partner.test"),
      "waybill.yaml": `sendPorts:
  Chat: { adapter: http, url: "${hook.url}/hook" }
  Subscribers: { dynamic: true, adapters: { smtp: ${JSON.stringify(mail().login())} } }
alertSubscribers: { port: Subscribers }
alerts:
  Large: { bam: { view: Manager, where: Value > 400 }, notify: Chat }
  Few: { bam: { view: Manager, measure: Sales, below: 2 }, notify: Chat }
  Typo: { bam: { view: Elsewhere, measure: Sales, below: 2 } }`,
    });
    const [admin, reader] = await Promise.all([as("administrator"), as("reader")]);
    const sell = (id: string, Amount: number) =>
      admin("POST /bam/events", { events: [{ activity: "Sale", id, begin: true, set: { Town: "Lund", Amount } }] });
    const notices = () => hook.received.map(({ body }) => JSON.parse(body));
    const told = () => new Set(notices().map(({ alert, status, subject }) => `${alert} ${status} ${subject}`.trim()));
    await sell("s1", 500);
    await eventually(() => expect(told()).toEqual(new Set(["Large raised s1", "Few raised"])));
    await sell("s2", 5);
    await eventually(() => expect(told()).toContain("Few cleared"));
    expect(notices()).toHaveLength(3);
    expect(notices().find(({ alert }) => alert === "Large").values).toMatchObject({ Value: 500 });
    expect(notices().map(({ text }) => text)).toContain(
      "Large. The view Manager has a row with the id s1, where Value > 400.",
    );
    const { items } = await reader("GET /incidents", {});
    expect(items.map(({ alert, isOnce }) => `${alert} ${isOnce}`)).toEqual(
      expect.arrayContaining(["Large true", "Few false"]),
    );

    await eventually(() => expect(mail().mailOf("sales")).toHaveLength(1));
    const letter = await PostalMime.parse(mail().mailOf("sales")[0]!);
    expect(letter).toMatchObject({ subject: "BigSale", text: expect.stringContaining("A large sale has come.") });
    expect(JSON.stringify(await reader("GET /incidents", {}))).not.toContain("s1");
    expect((await waybill(["alerts"], { cwd })).stdout).toMatch(/Typo +failing .*Elsewhere/);
  }, 90_000);
});
