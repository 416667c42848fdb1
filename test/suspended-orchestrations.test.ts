import { expect, test } from "vitest";
import { callApi } from "../src/api/client.ts";
import { orderOf, startFailingOrders } from "./support/failing-orders.ts";
import { instances, waybill } from "./support/waybill.ts";

test("each exception of an orchestration is a cause of its own, which is listed by its keys and terminated alone", async () => {
  const { cwd, server } = await startFailingOrders();
  const causes = JSON.parse((await waybill(["instances", "causes", "--json"], { cwd })).stdout);
  expect(causes.map(({ count, code }) => `${count} ${code}`)).toEqual([
    "2 orchestration.exception:System.DivideByZeroException@expression at line 13",
    "1 orchestration.exception:System.FormatException@expression at line 11",
  ]);

  const { code } = causes[0];
  const keysFor = async (role: string) => {
    const token = (await waybill(["tokens", "create", role, "--role", role], { cwd })).stdout.trim();
    const { items } = await callApi("GET /instances", { code, withKeys: true }, { url: server.adminUrl, token });
    return items.map(({ keys }) => keys);
  };
  expect(await keysFor("administrator")).toEqual([[{ name: "Id", value: "Z1" }], [{ name: "Id", value: "Z2" }]]);
  expect(await keysFor("operator")).toEqual([undefined, undefined]);

  await waybill(["instances", "terminate", "--code", code, "--yes"], { cwd });
  expect((await instances({ cwd })).map((one) => one.code)).toEqual([causes[1].code]);
});

test("an order whose orchestration is suspended has its body, and both are found by their short ids", async () => {
  const { cwd } = await startFailingOrders();
  const run = (...args: string[]) => waybill(args, { cwd });
  const found = async (key: string) => JSON.parse((await run("search", key, "--json")).stdout).at(-1);
  const { id, suspendedLater } = await found("Z1");
  const [order, instance] = [id, suspendedLater[0].id].map((one: string) => one.slice(4, 18));

  expect((await run("instances", "show", order!, "--body")).stdout).toBe(orderOf("Z1", "0"));
  expect([(await found(order!)).id, (await found(instance!)).id]).toEqual([id, id]);
  expect((await run("search", "--status", "suspended")).stderr).toContain("3 suspended instances of Acme.Flow.");

  expect((await run("instances", "terminate", instance!)).stdout).toBe("Terminated 1 instance.\n");
  expect((await run("search", "Z1")).stdout).toContain("completed, then terminated at Acme.Flow");
  expect((await run("search", "Z2")).stdout).not.toContain("terminated");
  expect((await run("instances", "show", id, "--body")).stderr).toContain("The store has no body");
  expect((await run("instances", "show", "0000-0000-7000")).stderr).toContain("There is no instance 0000-0000-7000.");
});

test("every message that an instance holds is listed, and can be saved before the instance is terminated", async () => {
  const { cwd } = await startFailingOrders();
  const [{ id }] = await instances({ cwd });
  const show = (...args: string[]) => waybill(["instances", "show", id, ...args], { cwd });

  const listed = [...(await show()).stdout.matchAll(/--held (\d+) +(\w+)/g)];
  const saved = await Promise.all(
    listed.map(async ([, held, name]) => [name, (await show("--held", held!, "--body")).stdout]),
  );
  expect(Object.fromEntries(saved)).toEqual({ input: orderOf("Z1", "0"), copy: orderOf("changed", "0") });

  expect((await show("--held", "7", "--body")).stderr).toContain("holds no message 7");
  expect((await show("--held", "copy")).stderr).toContain("--held needs one of the numbers");
  expect((await show("--body", "--part", "1")).stderr).toContain("has no part 1");
});
