import { expect } from "vitest";
import type { PostgresServer } from "../../src/stores/test-support/postgres-server.ts";
import { ordersApp } from "../support/orders.ts";
import { eventually, instances, startServer, waybill } from "../support/waybill.ts";

export type Node = Awaited<ReturnType<typeof startServer>>;

/** What the manual promises for work that a lost node held. */
export const failoverMs = 15_000;

export const range = (count: number) => Array.from({ length: count }, (_, index) => index);

/** The orders application on a new database. A node's name is in `${NODE}`, so that a partner can tell who calls. */
export async function clusterOn(server: PostgresServer, yaml: string) {
  const where = { ...ordersApp(yaml), env: { WAYBILL_STORE: server.url(await server.newDatabase()), NODE: "none" } };
  return {
    ...where,
    start: (name: string, ...args: string[]) =>
      startServer(args.length > 0 ? args : ["run"], { ...where, env: { ...where.env, NODE: name } }),
    /** Resolves once no work is left, and checks the books. */
    settled: async () => {
      await eventually(async () => expect(await instances(where)).toEqual([]));
      expect(await waybill(["verify"], where)).toMatchObject({ code: 0 });
    },
  };
}

export async function readinessOf({ adminUrl }: Node) {
  const response = await fetch(`${adminUrl}/readyz`);
  const body = (await response.json()) as { deployment: number; locations: { name: string; state: string }[] };
  return { ...body, status: response.status };
}
