import { orchestration } from "waybill";

// A function of its own puts the orchestration in a worker process.
const statusOf = (answer: string | undefined): string => answer ?? "expired";

export default orchestration(async (flow) => {
  const order = await flow.receive("Orders", "Order");
  const [priced] = await flow.rules("Terms", order);
  const byOrder = flow.correlate({ OrderId: order.body.Id });
  await flow.send("Approver", priced);
  const timeout = priced.body.Terms === "brief" ? "2s" : "1d";
  const decision = await flow.receive("Decisions", "Decision", { follow: byOrder, timeout });
  const Status = statusOf(decision?.body.Answer);
  flow.activity("Order", order.body.Id, { set: { Status } });
  await flow.send("Invoices", priced.with({ Status }));
});
