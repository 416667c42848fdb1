// The demo's documents. The same number always gives the same one.
const customers = [
  ["Example Cycles", "Utrecht", "EU"],
  ["Sample Outdoor", "Graz", "EU"],
  ["Demo Sports", "Denver", "US"],
  ["Example Touring", "Lyon", "EU"],
  ["Sample Wheels", "Leeds", "UK"],
] as const;

const articles = [
  ["FR-2040", 640],
  ["WH-0700", 189.5],
  ["SD-1100", 54.9],
  ["BR-3300", 112],
] as const;

/** Every tenth is large enough to need approval. */
export function order(id: number): string {
  const [name, city, region] = customers[id % customers.length]!;
  const lines = articles
    .slice(id % 3)
    .map(([sku, price], place) => ({ sku, price, quantity: id % 10 === 1 ? 40 : 1 + ((id + place) % 4) }));
  const total = lines.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
  return `<Order xmlns="urn:shop">
  <Id>${id}</Id>
  <Region>${region}</Region>
  <Customer><Name>${name}</Name><City>${city}</City></Customer>
  <Total>${total.toFixed(2)}</Total>
  <Discount>0</Discount>
  <Lines>
${lines.map(({ sku, price, quantity }) => `    <Line><Sku>${sku}</Sku><Quantity>${quantity}</Quantity><Price>${price}</Price></Line>`).join("\n")}
  </Lines>
</Order>`;
}

export function approval(orderId: number): string {
  return `<Approval xmlns="urn:shop"><OrderId>${orderId}</OrderId><Approved>true</Approved></Approval>`;
}

export function parcel(id: number, carrier = id % 3 === 0 ? "Air" : "Road", service = "Standard"): string {
  return `<Parcel xmlns="urn:shop:shipping">
  <Id>P-${id}</Id>
  <Carrier>${carrier}</Carrier>
  <Service>${service}</Service>
</Parcel>`;
}

export function scan(parcelId: number, status: string): string {
  return `<Scan xmlns="urn:shop:shipping"><ParcelId>P-${parcelId}</ParcelId><Status>${status}</Status></Scan>`;
}
