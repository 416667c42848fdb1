import { orchestration } from "waybill";

export default orchestration(async (flow) => {
  const order = await flow.receive("Orders", "Order");
  const [priced] = await flow.rules("Terms", order);
  flow.activity("Order", order.body.Id, { set: { Terms: priced.body.Terms } });
  await flow.send("Invoices", priced);
});
