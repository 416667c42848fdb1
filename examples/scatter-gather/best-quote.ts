// Scatter-gather: ask three suppliers at once, and answer the caller with the best quote that comes in ten seconds.
import { FlowError, orchestration, type FlowMessage } from "waybill";

const ask = orchestration(async (flow, address: string, enquiry: FlowMessage<"Enquiry">) => {
  try {
    return (await flow.request("Suppliers", enquiry, "Quote", { address, timeout: "10s" }))?.body;
  } catch (error) {
    if (error instanceof FlowError && error.kind === "undelivered") return undefined;
    throw error;
  }
});

export default orchestration(async (flow) => {
  const enquiry = await flow.receive("Enquiries", "Enquiry");
  const answers = await flow.parallel(
    () => flow.call(ask, "http://127.0.0.1:8081/quotes", enquiry),
    () => flow.call(ask, "http://127.0.0.1:8082/quotes", enquiry),
    () => flow.call(ask, "http://127.0.0.1:8083/quotes", enquiry),
  );
  const quotes = answers.filter((quote) => quote !== undefined).sort((a, b) => a.price - b.price);
  await flow.reply("Enquiries", flow.message("Offer", { best: quotes[0] ?? null, quotes: quotes.length }));
});
