import { expect, test } from "vitest";
import { defineService, handlerOf, localServices, RememberingServices } from "./services.ts";

test("a steady service is asked each question once until new work comes, and any other every time", () => {
  let asked = 0;
  const steady = defineService<string, string>("steady", { isSteady: true });
  const other = defineService<string, string>("other");
  const handlers = [steady, other].map((service) => handlerOf(service, (question) => question + ++asked));
  const services = new RememberingServices(localServices(handlers));
  const ask = () => [services.call(steady, "a"), services.call(steady, "b"), services.call(other, "a")];
  const before = [ask(), ask()];
  services.forget();
  expect([...before, ask()]).toEqual([
    ["a1", "b2", "a3"],
    ["a1", "b2", "a4"],
    ["a5", "b6", "a7"],
  ]);
});
