import { orchestration } from "waybill";

export default orchestration(async (flow) => {
  const order = await flow.receive("Orders", "Order");
  const { Id } = order.body;
  const byOrder = flow.correlate({ "Shop.OrderId": Id });
  const notes = new Map([["packed", new Date(0)]]);
  if (Id === "held") await flow.suspend("It needs a look.");
  const timeout = Id === "late" ? "30s" : undefined;
  const payment = await flow.receive("Payments", "Order", { follow: byOrder, timeout });
  const Outcome = payment ? "paid" : "unpaid";
  flow.activity("Order", Id, { set: { Outcome }, end: true });
  await flow.send("Shipments", flow.raw(`${Id} ${Outcome}, packed in ${notes.get("packed")?.getUTCFullYear()}`));
});
