// An approval with a time-out: ask three times, ten days apart, and then give up.
import { orchestration } from "waybill";

export default orchestration(async (flow) => {
  const order = await flow.receive("Orders", "Order");
  if (order.body.Total < 1000) return flow.send("Confirmations", order);

  const byOrder = flow.correlate({ OrderId: order.body.Id });
  for (let asked = 0; asked < 3; asked++) {
    await flow.send("ApprovalRequests", order);
    const decision = await flow.receive("Decisions", "Decision", { follow: byOrder, timeout: "10d" });
    if (decision?.body.Approved) return flow.send("Confirmations", order);
    if (decision) break;
  }
  await flow.send("Rejections", order);
});
