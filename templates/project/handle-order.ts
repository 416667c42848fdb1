import { orchestration } from "waybill";

export default orchestration(async (flow) => {
  // The first receive starts an instance for each order.
  const order = await flow.receive("Orders", "Order");

  const status = order.body.Quantity > 0 ? "accepted" : "rejected";
  await flow.send("Answers", flow.message("Answer", { OrderId: order.body.Id, Status: status }));
});
