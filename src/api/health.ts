import type { ServerResponse } from "node:http";
import type { HttpHandler } from "../adapters/index.ts";
import { describeError } from "../base/index.ts";
import type { WaybillNode } from "../hosts/index.ts";
import type { Store } from "../messagebox/index.ts";
import type { Metrics } from "./metrics.ts";

/** What a load balancer, a supervisor and Prometheus ask of a node, by path. */
export function healthRoutes(node: WaybillNode, store: Store): Record<string, HttpHandler> {
  let metrics: Promise<Metrics> | undefined;
  return {
    "/healthz": (_request, response) => answerJson(response, 200, { status: "alive" }),
    "/readyz"(_request, response) {
      const { notReady, deployment, locations } = node.status();
      const status = notReady === undefined ? "ready" : "not ready";
      answerJson(response, notReady === undefined ? 200 : 503, { status, reason: notReady, deployment, locations });
    },
    "/metrics"(_request, response) {
      metrics ??= import("./metrics.ts").then(({ createMetrics }) => createMetrics(node, store));
      metrics
        .then(async (registry) =>
          response.setHeader("content-type", registry.contentType).end(await registry.metrics()),
        )
        .catch((error: unknown) => answerJson(response, 500, { error: describeError(error) }));
    },
  };
}

function answerJson(response: ServerResponse, status: number, body: object): void {
  response
    .writeHead(status, { "content-type": "application/json", "cache-control": "no-store" })
    .end(`${JSON.stringify(body)}\n`);
}
