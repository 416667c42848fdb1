import { setImmediate as nextTurn } from "node:timers/promises";
import type { FastifyInstance } from "fastify";
import type { HttpHandler } from "../adapters/index.ts";
import type { ApiOptions } from "./app.ts";

/** Fastify is loaded by the first request, so a node that nobody is looking at never pays for it. */
export function apiHandler(options: ApiOptions): HttpHandler {
  let app: Promise<FastifyInstance> | undefined;
  return (request, response) => {
    app ??= loadApp(options);
    app
      .then((ready) => ready.routing(request, response))
      .catch((error: unknown) => {
        options.log.error({ err: error }, "The API could not start.");
        response.writeHead(500).end();
      });
  };
}

/** Loading a module holds up traffic, so the two largest are not loaded at once. */
async function loadApp(options: ApiOptions): Promise<FastifyInstance> {
  await import("fastify");
  await nextTurn();
  const { createApp } = await import("./app.ts");
  await nextTurn();
  return createApp(options);
}
