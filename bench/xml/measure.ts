/** An order of about 80 bytes a line. The same seed gives the same order. */
export function order(lineCount: number, seed = 1): Buffer {
  let state = seed * 7919;
  const random = (below: number): number => (state = (state * 48271) % 2147483647) % below;
  const line = (): string =>
    `<Line><Sku>SKU-${1e7 + random(9e7)}</Sku><Quantity>${1 + random(99)}</Quantity>` +
    `<Price>${(1 + random(99999) / 100).toFixed(2)}</Price></Line>`;
  return Buffer.from(
    `<Order xmlns="urn:waybill:bench"><Id>ORD-${1e8 + seed}</Id><Region>${random(2) ? "EU" : "US"}</Region>` +
      `<Customer>Customer ${1e5 + random(9e5)} &amp; Sons</Customer>` +
      `<Lines>${Array.from({ length: lineCount }, line).join("")}</Lines></Order>`,
  );
}

export const rounds = 5;

/** Microseconds a call, in the best of several rounds that follow a round to warm up. */
export function microseconds(roundMs: number, step: (count: number) => unknown): number {
  const times = Array.from({ length: rounds + 1 }, () => {
    const start = performance.now();
    let count = 0;
    while (performance.now() - start < roundMs) step(count++);
    return (1000 * (performance.now() - start)) / count;
  });
  return Math.min(...times.slice(1));
}

export const rounded = (number: number): number => Number(number.toPrecision(3));
