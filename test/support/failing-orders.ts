import { expect } from "vitest";
import { odx } from "../../src/applications/test-support/odx.ts";
import { scratchFolder } from "../../src/base/test-support/scratch.ts";
import { eventually, instances, startServer } from "./waybill.ts";

export const orderOf = (id: string, quantity: string) => `<Order><Id>${id}</Id><Qty>${quantity}</Qty></Order>`;

/** A node whose orchestration has divided by zero for the orders Z1 and Z2, and failed to parse the quantity of F. */
export async function startFailingOrders() {
  const cwd = scratchFolder({
    "waybill.yaml": `messages: { Order: { type: Order, promote: { Id: /Order/Id } } }
receivePorts: { Input: { locations: { Web: { adapter: http, route: /in, pipeline: XMLReceive } } } }
sendPorts: { Output: { adapter: file, folder: out } }
orchestrations: { Acme.Flow: { ports: { In: Input, Out: Output } } }`,
    "Flow.odx": odx({
      declarations: "message System.Xml.XmlDocument copy; System.Int32 qty;",
      body: `activate receive (In.Take, input);
        construct copy { copy = input; xpath(copy, "/Order/Id") = "changed"; }
        qty = System.Int32.Parse(xpath(input, "string(/Order/Qty)"));
        send (Out.Take, copy);
        qty = 100 / qty;`,
    }),
  });
  const server = await startServer(["run"], { cwd });
  for (const [id, quantity] of Object.entries({ Z1: "0", Z2: "0", F: "many" }))
    await server.post("/in", orderOf(id, quantity));
  await eventually(async () =>
    expect((await instances({ cwd })).map(({ status }) => status)).toEqual(["suspended", "suspended", "suspended"]),
  );
  return { cwd, server };
}
