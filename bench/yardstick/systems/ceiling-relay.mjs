// HTTP in, saxes, HTTP out, and no storage. It is not durable, so --kill must fail on it.
export const workloads = ["route", "process"];
export const server = "file";

export async function main({ workload, front }) {
  const waiting = new Map();
  await front.serve({
    "/orders"(fields, body) {
      if (workload === "route") return void front.deliver(front.sinkFor(fields), body);
      waiting.set(fields.id, body);
      front.deliver("/approval-requests", body);
    },
    "/approvals"({ id }) {
      if (waiting.has(id)) front.deliver("/confirmations", waiting.get(id));
      waiting.delete(id);
    },
  });
}
