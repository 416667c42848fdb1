import { orchestration } from "waybill";

export default orchestration(async (flow) => {
  const byOrder = flow.correlate("OrderId");
  const order = await flow.receive("Orders", "Order");
  await flow.send("ApprovalRequests", order, { initialize: byOrder });
  const approval = await flow.receive("Approvals", "Approval", { follow: byOrder });
  if (approval.body.Approved) await flow.send("Confirmations", order);
});
