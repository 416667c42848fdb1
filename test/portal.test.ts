import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { callApi } from "../src/api/client.ts";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { describeOnPostgres } from "../src/stores/test-support/postgres-server.ts";
import { eventually, startPartner, startServer, waybill } from "./support/waybill.ts";

const settings = (url: string, parties: string) => `name: hub
messages: { Order: { type: Order, promote: { Id: /Order/Id, To: /Order/To } } }
components: { address: address.ts }
parties: ${parties}
receivePorts:
  In:
    locations:
      Web: { adapter: http, route: /in, pipeline: [xmlDisassembler, address] }
      Partners: { adapter: http, route: /theirs, pipeline: XMLReceive, users: { cy: secret } }
      Ask: { adapter: http, route: /namesake, pipeline: XMLReceive }
sendPorts:
  Own: { filter: To == "Own", adapter: discard }
  Held: { filter: To == "Held", adapter: discard, state: stopped }
  Shared: { filter: To == "Shared", adapter: discard }
  Ask: { filter: To == "Ask", adapter: http, url: "${url}", twoWay: true }
  Erp: { filter: To == "Erp" or BTS.SPName == "Ask", adapter: discard }`;

const address = `export default { execute({ context }) {
  context.write("BTS.DestinationParty", "1234").write("BTS.DestinationPartyQualifier", "DUNS"); } };`;

function onAStore(newStore: () => Promise<string>) {
  test("a partner sees what was its own when it happened, whoever has the port, alias or name now", async () => {
    const { url } = await startPartner();
    const owner = `{ aliases: { DUNS: "\${DUNS}" }, sendPorts: [Own, Held, Shared, Ask] }`;
    const other = "{ sendPorts: [Shared] }";
    const cwd = scratchFolder({
      "address.ts": address,
      "waybill.yaml": settings(url, `{ Acme: ${owner}, Bolt: ${other} }`),
    });
    const where = { cwd, env: { WAYBILL_STORE: await newStore(), DUNS: "1234" } };
    const server = await startServer(["run"], where);
    const token = (await waybill(["tokens", "create", "admin", "--role", "administrator"], where)).stdout.trim();
    const call = ((route, input) => callApi(route, input, { url: server.adminUrl, token })) as typeof callApi;
    const post = (path: string, id: string, to: string, headers = {}) =>
      server.post(path, `<Order><Id>${id}</Id><To>${to}</To></Order>`, headers);
    const seen = async (party: string) =>
      (await call("GET /portal/messages", { party })).items
        .map(({ keys, status }) => `${keys[0]?.value ?? "reply"} ${status}`)
        .sort();
    async function trade(round: number) {
      for (const port of ["Own", "Held", "Shared", "Ask"]) await post("/in", `${port}${round}`, port);
      await post("/namesake", "private", "Erp");
    }
    const sent = (round: number) => ["Ask", "Own", "Shared"].map((port) => `${port}${round} delivered`);
    const all = (round: number) => [...sent(round), `Held${round} pending`, "reply accepted"].sort();

    await trade(1);
    await eventually(async () => expect(await seen("Acme")).toEqual(all(1)));
    writeFileSync(join(cwd, "waybill.yaml"), settings(url, `{ Acme: ${other}, Bolt: ${owner} }`));
    expect(await waybill(["deploy"], where)).toMatchObject({ code: 0 });
    await trade(2);
    await eventually(async () => expect(await seen("Bolt")).toEqual(all(2)));
    expect(await seen("Acme")).toEqual([...sent(1), "reply accepted"]);

    const cyan = { name: "Cyan", aliases: { WindowsUser: ["cy"] }, sendPorts: ["Erp"] };
    await call("PUT /parties/:name", cyan);
    expect(await seen("Cyan")).toEqual([]);
    await post("/in", "Erp3", "Erp");
    await eventually(async () => expect(await seen("Cyan")).toEqual(["Erp3 delivered"]));
    await post("/theirs", "From3", "Held", { authorization: `Basic ${btoa("cy:secret")}` });
    expect(await seen("Cyan")).toEqual(["Erp3 delivered", "From3 accepted"]);
    const theirs = await waybill(["tokens", "create", "cy", "--role", "partner", "--party", "Cyan"], where);
    const seenByToken = async () =>
      (await callApi("GET /portal/messages", {}, { url: server.adminUrl, token: theirs.stdout.trim() })).items.length;
    expect(await seenByToken()).toBe(2);
    await call("DELETE /parties/:name", { name: "Cyan" });
    await call("PUT /parties/:name", cyan);
    expect(await seen("Cyan")).toEqual([]);
    await post("/theirs", "From4", "Held", { authorization: `Basic ${btoa("cy:secret")}` });
    expect(await seen("Cyan")).toEqual(["From4 accepted"]);
    await expect(seenByToken()).rejects.toThrow('There is no party "Cyan (removed)"');
  });
}

describe("the portal on SQLite", () => onAStore(async () => join(scratchFolder(), "store.db")));
describeOnPostgres("the portal on PostgreSQL", (server) =>
  onAStore(async () => server.url(await server.newDatabase())),
);
