// The documents. Order n is the same on every run, so the sink can check each body byte for byte.
let seed = 1;
const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
const line = () =>
  `<Line><Sku>SKU-${1e7 + random(9e7)}</Sku><Quantity>${1 + random(99)}</Quantity><Price>${(1 + random(99999) / 100).toFixed(2)}</Price></Line>`;

const variants = Array.from({ length: 251 }, () => {
  const region = random(2) ? "EU" : "US";
  const lines = Array.from({ length: 24 }, line).join("");
  const tail = `</Id><Region>${region}</Region><Customer>Customer ${1e5 + random(9e5)} &amp; Sons</Customer><Lines>${lines}</Lines></Order>`;
  return { sink: `/${region.toLowerCase()}`, tail: Buffer.from(tail).toString() };
});

const id = (n) => `ORD-${1e8 + n}`;
export const order = (n) => `<Order xmlns="urn:waybill:bench"><Id>${id(n)}${variants[n % variants.length].tail}`;
export const approval = (n) =>
  `<Approval xmlns="urn:waybill:bench"><OrderId>${id(n)}</OrderId><Approved>true</Approved></Approval>`;
export const sinkOf = (n) => variants[n % variants.length].sink;

/** The n of an order, or NaN. */
export function numberOf(body) {
  const at = body.indexOf("ORD-");
  return at < 0 ? NaN : Number(body.slice(at + 4, at + 13)) - 1e8;
}
