import { buffer } from "node:stream/consumers";
import type { TestNode } from "../../conformance/test-node.ts";

/** Serves a route on a test node. `answer` gives a status, a body and headers; without one the connection is cut. */
export function partner(node: TestNode, route: string, answer = (_request) => [200]) {
  const requests = [];
  node.listener.serve(route, (request, response) => {
    void buffer(request).then((bytes) => {
      const { method, url, headers } = request;
      const one = { method, url, headers, bytes, body: bytes.toString() };
      requests.push(one);
      const [status, body, replyHeaders] = answer(one) ?? [];
      if (status === undefined) response.destroy();
      else response.writeHead(status, replyHeaders).end(body);
    });
  });
  return requests;
}

/** What a two-way location is given, so that `reply` answers each message. */
export function replying(reply) {
  return {
    twoWay: true,
    async request({ message }, { respond }) {
      const status = await respond(await reply(message), "m1").then(
        () => "replied",
        () => "fault",
      );
      return { status, messageId: "m1" };
    },
  };
}
