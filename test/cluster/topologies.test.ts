import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../../src/base/test-support/scratch.ts";
import { describeOnPostgres, password } from "../../src/stores/test-support/postgres-server.ts";
import { idOf, order, ordersYaml, toFolder } from "../support/orders.ts";
import { eventually, instances, startPartner, startServer, waybill } from "../support/waybill.ts";
import { clusterOn, readinessOf } from "./cluster.ts";

const toPartner = (url: string, more = "") => `
sendPorts:
  Europe: { filter: Region == "EU", adapter: http, url: "${url}"${more} }`;

describeOnPostgres("nodes on one database", (server) => {
  test("HOST-01 each run their own hosts, and work waits while its host is down", async () => {
    const partner = await startPartner();
    const hosts = `
hosts: { Front: { isolated: true }, Back: {} }
handlers: { http: { receive: Front, send: Back } }`;
    const cluster = await clusterOn(server, toPartner(`${partner.url}/\${NODE}`) + hosts);
    expect(await waybill(["deploy"], cluster)).toMatchObject({ code: 0 });
    const front = await cluster.start("front", "host", "Front");
    expect((await readinessOf(front)).locations).toEqual([{ name: "Web", state: "receiving" }]);
    expect((await front.post("/orders", order(1))).status).toBe(202);
    expect(await instances(cluster)).toMatchObject([{ status: "waiting", service: "Europe" }]);

    const back = await cluster.start("back", "host", "Back");
    expect((await back.post("/orders", order(0))).status).toBe(404);
    await front.post("/orders", order(2));
    await cluster.settled();
    expect(partner.received.map(({ path, body }) => `${path} ${idOf(body)}`).sort()).toEqual(["/back 1", "/back 2"]);
  });

  test("answer a request on one through a send on another", async () => {
    const partner = await startPartner(({ path, body }) => [200, `<Quote by="${path}">${idOf(body)}</Quote>`]);
    const cluster = await clusterOn(
      server,
      `  Quotes:
    twoWay: true
    locations:
      Ask: { adapter: http, route: /quotes, runOn: Front }
hosts: { Front: {}, Back: {} }
sendPorts:
  Pricing: { filter: BTS.ReceivePortName == "Quotes", twoWay: true, runOn: Back, adapter: http, url: "${partner.url}/\${NODE}" }`,
    );
    await waybill(["deploy"], cluster);
    const fronts = await Promise.all([cluster.start("one", "host", "Front"), cluster.start("two", "host", "Front")]);
    await cluster.start("back", "host", "Back");
    const ids = [0, 1, 2, 3, 4, 5];
    const replies = await Promise.all(ids.map(async (id) => (await fronts[id % 2].post("/quotes", order(id))).text()));
    expect(replies).toEqual(ids.map((id) => `<Quote by="/back">${id}</Quote>`));
    await cluster.settled();
  });

  test("are not rolled back by one that restarts from an old folder", async () => {
    const partner = await startPartner();
    const cluster = await clusterOn(server, toPartner(`${partner.url}/old`));
    const [stays, restarts] = await Promise.all([cluster.start("a"), cluster.start("b")]);
    const newer = scratchFolder({ "waybill.yaml": ordersYaml(toPartner(`${partner.url}/new`)) });
    expect(await waybill(["deploy", newer], cluster)).toMatchObject({ code: 0 });
    await eventually(async () => expect(await readinessOf(stays)).toMatchObject({ deployment: 2 }));

    await restarts.stop();
    const restarted = await cluster.start("b");
    for (const node of [restarted, stays]) {
      expect(await readinessOf(node)).toMatchObject({ deployment: 2 });
      expect((await node.post("/orders", order(1))).status).toBe(202);
    }
    await cluster.settled();
    expect(partner.received.map(({ path }) => path)).toEqual(["/new", "/new"]);
  });

  test("take over the waiting work of an SQLite store, by way of a backup or a copy", async () => {
    const partner = await startPartner();
    const cluster = await clusterOn(server, toPartner(partner.url, ", ordered: true, state: stopped"));
    const [file, copy, restored] = ["old.db", cluster.env.WAYBILL_STORE, server.url(await server.newDatabase())];
    const post = (node: { post: typeof alone.post }, id: number) =>
      node.post("/orders", order(id), { "idempotency-key": `order-${id}` });
    const alone = await startServer(["run", "--store", file], cluster);
    for (const id of [1, 2, 3]) await post(alone, id);
    expect(await waybill(["store", "copy", file, copy], cluster)).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("Stop it first"),
    });
    expect(await waybill(["store", "backup", "backup.db", "--store", file], cluster)).toMatchObject({ code: 0 });
    await alone.stop();

    for (const args of [
      ["copy", file, copy],
      ["restore", join(cluster.cwd, "backup.db"), "--store", restored],
    ]) {
      const { code, stdout } = await waybill(["store", ...args], cluster);
      expect([code, stdout.includes("3 unfinished deliveries"), stdout.includes(password)]).toEqual([0, true, false]);
      expect(await waybill(["store", ...args], cluster)).toMatchObject({ code: 1 });
    }
    expect(await instances(cluster, "--store", restored)).toEqual(await instances(cluster, "--store", file));

    writeFiles(cluster.cwd, { "waybill.yaml": ordersYaml(toPartner(partner.url, ", ordered: true")) });
    const node = await cluster.start("a");
    for (const id of [3, 4]) await post(node, id);
    await cluster.settled();
    expect(partner.received.map(({ body }) => idOf(body))).toEqual(["1", "2", "3", "4"]);
  });

  test("do not start with a wrong password, and do not show it", async () => {
    const cluster = await clusterOn(server, toFolder);
    const store = cluster.env.WAYBILL_STORE.replace(password, "mistaken");
    const { code, stdout, stderr } = await waybill(["run", "--port", "0", "--store", store], cluster);
    expect([code, stdout, stderr.includes("PGPASSWORD"), stderr.includes("mistaken")]).toEqual([3, "", true, false]);
  });
});
