// A saga: book each leg and then pay. If anything fails, the legs that were booked are cancelled, last first.
import { orchestration } from "waybill";
import { CardDeclined, charge } from "./payments.ts";

export default orchestration(async (flow) => {
  const { id, legs, price } = (await flow.receive("Trips", "Trip")).body;
  let outcome;
  try {
    outcome = await flow.scope("Book the trip", async () => {
      for (const leg of legs) {
        const booking = await flow.request("Bookings", flow.message("Leg", { trip: id, leg }), "Booking");
        flow.onCompensate("Book a leg", () => flow.send("Cancellations", booking));
      }
      return flow.run("Charge the card", ({ key }) => charge(price, key), {
        retry: { count: 5, interval: "1m", if: (error) => !(error instanceof CardDeclined) },
      });
    });
  } catch (error) {
    outcome = { failure: (error as Error).message };
  }
  await flow.send("Outcomes", flow.message("Outcome", { id, ...outcome }));
});
