// What is sent, and what must come of it. It is worked out here without Waybill.
const largeEvery = 1_000;

/** An order's fields. Now and then one is large enough to be stored in chunks. */
export function orderOf(id, customer) {
  const Note = `note ${id} `.repeat(id % largeEvery === 0 ? 40_000 : 20) + "ends";
  return { Id: id, Customer: customer, Total: (id * 37) % 1_000, Note, Terms: "usual", Status: "new" };
}

/** The approver never answers a small order, so its timer ends the wait. */
export function answerTo({ Id, Total }) {
  if (Total < 100) return undefined;
  return Id % 7 === 0 ? "refused" : "approved";
}

const priced = (order) => ({ ...order, Terms: order.Total < 100 ? "brief" : "usual" });
const statusOf = (order) => answerTo(order) ?? "expired";

/** The fields that each destination must get. */
export const expectedAt = {
  warehouse: (order) => order,
  approver: priced,
  invoices: (order) => ({ ...priced(order), Status: statusOf(order) }),
  bam: (order) => ({ Id: order.Id, Customer: order.Customer, Total: order.Total, Status: statusOf(order) }),
};

export function xmlOf(root, fields) {
  const elements = Object.entries(fields).map(([name, value]) => `<${name}>${value}</${name}>`);
  return `<${root} xmlns="urn:waybill:soak">${elements.join("")}</${root}>`;
}

export const rowOf = ({ Id, Customer, Total, Note }) => `${Id},${Customer},${Total},${Note}\r\n`;

export function fieldsOf(xml) {
  return Object.fromEntries([...xml.matchAll(/<(\w+)>([^<]*)<\/\1>/g)].map(([, name, value]) => [name, value]));
}
