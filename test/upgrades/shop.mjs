// What the script that writes the stores and the test that opens them must agree on.
export const billingToken = "an-example-token";

export const environment = (partnerUrl) => ({
  PARTNER_URL: partnerUrl,
  WAYBILL_MASTER_KEY: Buffer.alloc(32, "example").toString("base64"),
});

/** `held` suspends its orchestration, and `late` has a timer. */
export const orderIds = ["plain", "held", "late"];

export const order = (id, total = "19.99") =>
  `<Order xmlns="urn:example:shop"><Id>${id}</Id><Total>${total}</Total></Order>`;
