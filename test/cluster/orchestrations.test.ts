import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import { describeOnPostgres } from "../../src/stores/test-support/postgres-server.ts";
import { eventually, instances, startPartner, startServer, waybill } from "../support/waybill.ts";
import { scratchFolder } from "../../src/base/test-support/scratch.ts";
import { odx } from "../../src/applications/test-support/odx.ts";
import { failoverMs, range, type Node } from "./cluster.ts";

const itemsPerBatch = 4;

// A sequential convoy: one instance for each batch, which says what it was given and in which order.
const gather = odx({
  types: "internal correlationtype ByBatch { BTS.InboundTransportLocation };",
  declarations: `correlation ByBatch batch; message System.Xml.XmlDocument report; System.Xml.XmlDocument document;
    System.String seen; System.Int32 count;`,
  body: `activate receive (In.Take, input, initialize batch);
    seen = xpath(input, "string(/Item)");
    count = 1;
    while (count < ${itemsPerBatch}) {
      receive (In.Take, input, batch);
      seen = seen + " " + (System.String)xpath(input, "string(/Item)");
      count = count + 1;
    }
    delay new System.TimeSpan(0, 0, 0, 0, 200);
    construct report { document = new System.Xml.XmlDocument(); document.LoadXml("<Seen>" + seen + "</Seen>"); report = document; }
    send (Out.Take, report);`,
});

/** Tries node after node until one acknowledges. */
async function post(nodes: Node[], first: number, path: string, item: string) {
  const request = { method: "POST", body: `<Item>${item}</Item>`, headers: { "idempotency-key": item } };
  for (let turn = first; ; turn++) {
    const answer = fetch(nodes[turn % nodes.length].url + path, { ...request, signal: AbortSignal.timeout(2_000) });
    if ((await answer.catch(() => undefined))?.status === 202) return;
    await pause(20);
  }
}

describeOnPostgres("orchestrations on a cluster", (server) => {
  test(
    "each convoy takes its messages once and in order, from any node, through a kill",
    { timeout: 120_000 },
    async () => {
      const [convoys, rounds] = [range(12), range(5)];
      const partner = await startPartner(() => 200);
      const cwd = scratchFolder({
        "Flow.odx": gather,
        "waybill.yaml": JSON.stringify({
          receivePorts: {
            Items: {
              locations: Object.fromEntries(convoys.map((n) => [`L${n}`, { adapter: "http", route: `/${n}` }])),
            },
          },
          sendPorts: { Reports: { adapter: "http", url: partner.url } },
          orchestrations: { "Acme.Flow": { ports: { In: "Items", Out: "Reports" } } },
        }),
      });
      const where = { cwd, env: { WAYBILL_STORE: server.url(await server.newDatabase()) } };
      const nodes = await Promise.all(range(3).map(() => startServer(["run"], where)));
      const itemsOf = (convoy: number, round: number) =>
        range(itemsPerBatch).map((item) => `${convoy}-${round}-${item}`);

      await Promise.all(
        convoys.map(async (convoy) => {
          for (const [turn, item] of rounds.flatMap((round) => itemsOf(convoy, round)).entries()) {
            if (convoy === 0 && turn === 9) void nodes[1].stop("SIGKILL");
            await post(nodes, convoy + turn, `/${convoy}`, item);
          }
        }),
      );

      await eventually(async () => expect(await instances(where)).toEqual([]), 3 * failoverMs);
      const reports = new Map(partner.received.map(({ headers, body }) => [headers["idempotency-key"], body]));
      const expected = convoys.flatMap((convoy) =>
        rounds.map((round) => `<Seen>${itemsOf(convoy, round).join(" ")}</Seen>`),
      );
      expect([...reports.values()].map(String).sort()).toEqual(expected.sort());
      expect(await waybill(["verify"], where)).toMatchObject({ code: 0 });
    },
  );
});
