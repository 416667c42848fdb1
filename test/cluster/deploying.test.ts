import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import { writeFiles } from "../../src/base/test-support/scratch.ts";
import { describeOnPostgres } from "../../src/stores/test-support/postgres-server.ts";
import { gathering, gist, part } from "../support/gathering.ts";
import { eventually, startPartner, waybill } from "../support/waybill.ts";
import { clusterOn, range, readinessOf } from "./cluster.ts";

describeOnPostgres("a cluster", (server) => {
  test(
    "is upgraded and rolled back under load, with instances waiting, and loses nothing",
    { timeout: 180_000 },
    async () => {
      const partner = await startPartner();
      const cluster = await clusterOn(server, "");
      Object.assign(cluster.env, { PARTNER: partner.url });
      for (const version of ["1", "2"]) writeFiles(join(cluster.cwd, version), gathering(version));
      const run = async (...args: string[]) => expect(await waybill(args, cluster)).toMatchObject({ code: 0 });
      await run("deploy", "1");
      const nodes = await Promise.all(["a", "b"].map((name) => cluster.start(name, "host")));

      // Nothing is tried twice, so one dropped request fails the test.
      const statuses = new Set<number>();
      const post = async (key: number, turn: number) =>
        statuses.add((await nodes[turn % 2].post("/parts", part(key))).status);
      let keys = 0;
      let isLoaded = true;
      const waiting: number[] = [];
      const callers = range(4).map(async () => {
        while (isLoaded) {
          const key = keys++;
          await post(key, key);
          if (key % 3 === 0) waiting.push(key);
          else await post(key, key + 1);
          await pause(20);
        }
      });
      const told = () => new Map(partner.received.map(({ headers, body }) => [headers["idempotency-key"], gist(body)]));
      /** Gives keys that were opened wholly under the deployment, and are still waiting. */
      const runOn = async (deployment: number) => {
        for (const node of nodes)
          await eventually(async () => expect(await readinessOf(node)).toMatchObject({ deployment }));
        const from = keys;
        await eventually(() => expect(keys).toBeGreaterThan(from + 40));
        const opened = waiting.filter((key) => key >= from);
        const seen = () => new Set([...told().values()].map((text) => parseInt(text)));
        await eventually(() => expect([...seen()]).toEqual(expect.arrayContaining(opened)));
        return opened;
      };

      const first = await runOn(1);
      await run("deploy", "2");
      const upgraded = await runOn(2);
      await run("rollback");
      const rolledBack = await runOn(3);
      isLoaded = false;
      await Promise.all(callers);
      const history = JSON.parse((await waybill(["deployments", "list", "--json"], cluster)).stdout);
      expect(history.map(({ instances }) => instances > 0)).toEqual([true, true, true]);
      for (const key of waiting) await post(key, key + 1);
      await cluster.settled();

      expect([...statuses]).toEqual([202]);
      const gists = [...told().values()];
      const versions = new Map(
        gists.filter((text) => text.includes("opened")).map((text) => [parseInt(text), text.at(-1)]),
      );
      const expected = range(keys).flatMap((key) =>
        ["opened", "closed"].map((act) => `${key} ${act} by ${versions.get(key)}`),
      );
      expect(gists.sort()).toEqual(expected.sort());
      const versionsOf = (opened: number[]) => [...new Set(opened.map((key) => versions.get(key)))];
      expect([first, upgraded, rolledBack].map(versionsOf)).toEqual([["1"], ["2"], ["1"]]);
    },
  );
});
