// The ceilings' engine: both workloads on one table, work(id, path, body), where `path` is the delivery still owed.
// A store has pending(), and commit({ add, approve, requested, finish }), which returns the rows it approved.
import { batched } from "./batch.mjs";

export async function relay({ workload, front }, store) {
  // "Delivered" marks wait for the next commit: losing one costs a duplicate, not a message.
  let marks = { requested: [], finish: [] };
  let timer;

  async function send({ id, path, body }) {
    await front.deliver(path, body);
    (path === "/approval-requests" ? marks.requested : marks.finish).push(id);
    timer ??= setTimeout(() => void commit({}), 50);
  }

  const commit = batched(async (items) => {
    const batch = {
      add: items.flatMap((item) => item.add ?? []),
      approve: items.flatMap((item) => item.approve ?? []),
      ...marks,
    };
    marks = { requested: [], finish: [] };
    timer = clearTimeout(timer);
    const approved = await store.commit(batch);
    batch.add.forEach(send);
    approved.forEach(send);
  });

  (await store.pending()).forEach(send);
  await front.serve({
    "/orders": (fields, body) =>
      commit({
        add: { id: fields.id, path: workload === "route" ? front.sinkFor(fields) : "/approval-requests", body },
      }),
    "/approvals": ({ id }) => commit({ approve: id }),
  });
}
