// The same rules and facts for each engine. Facts come from their number by arithmetic, so CLIPS can make them too.

export interface Row {
  /** A value, or a band that includes its low end, for each field that the row tests. */
  readonly tests: Readonly<Record<string, number | readonly [number, number]>>;
  readonly discount: number;
}

export interface Table {
  readonly title: string;
  readonly rows: readonly Row[];
  /** Field `x` of fact `n` is `n * multiplier % modulus`. */
  readonly fields: Readonly<Record<string, readonly [multiplier: number, modulus: number]>>;
}

export const factCount = 10_000;

export function tables(ruleCount: number): Table[] {
  const rows = (tests: (index: number) => Row["tests"]): Row[] =>
    Array.from({ length: ruleCount }, (_, index) => ({ tests: tests(index), discount: 1 + (index % 97) }));
  return [
    {
      title: "two keys and a range",
      rows: rows((index) => ({ region: index % 10, product: Math.floor(index / 10), quantity: [index % 7, 100] })),
      fields: { region: [7, 10], product: [37, ruleCount / 10 + 1], quantity: [13, 53] },
    },
    {
      title: "bands of one amount",
      rows: rows((index) => ({ amount: [index * 50, index * 50 + 50] })),
      fields: { amount: [7919, ruleCount * 50] },
    },
  ];
}

export function factsOf({ fields }: Table): Record<string, number>[] {
  return Array.from({ length: factCount }, (_, n) =>
    Object.fromEntries(Object.entries(fields).map(([name, [times, modulus]]) => [name, (n * times) % modulus])),
  );
}

export function waybillTable({ rows, fields }: Table, fact: string): string {
  const rules = rows.map(({ tests, discount }, index) => {
    const when = Object.entries(tests).map(([name, test]) =>
      typeof test === "number" ? `o.${name} == ${test}` : `o.${name} >= ${test[0]} and o.${name} < ${test[1]}`,
    );
    return `rule r${index} when ${when.join(" and ")} then o.discount = ${discount}`;
  });
  const declared = [...Object.keys(fields), "discount"].map((name) => `${name}: int`);
  return [`policy Table 1.0 fact o: ${fact}`, ...declared, ...rules].join("\n");
}

/** Its rules only add to a total, which is cheaper for CLIPS than changing the fact. */
export function clipsTable({ rows, fields }: Table): string {
  const rules = rows.map(({ tests, discount }, index) => {
    const slots = Object.entries(tests).map(([name, test]) =>
      typeof test === "number" ? `(${name} ${test})` : `(${name} ?x&:(>= ?x ${test[0]})&:(< ?x ${test[1]}))`,
    );
    return `(defrule r${index} (order ${slots.join(" ")}) => (bind ?*total* (+ ?*total* ${discount})))`;
  });
  const values = Object.entries(fields).map(([name, [times, modulus]]) => `(${name} (mod (* ?n ${times}) ${modulus}))`);
  return `(deftemplate order ${Object.keys(fields)
    .map((name) => `(slot ${name})`)
    .join(" ")})
${rules.join("\n")}
(deffunction pass () (loop-for-count (?n 0 ${factCount - 1}) (bind ?f (assert (order ${values.join(" ")}))) (run) (retract ?f)))`;
}

export function zenTable({ rows, fields }: Table): object {
  const cellOf = (test: Row["tests"][string]): string =>
    typeof test === "number" ? `${test}` : `[${test[0]}..${test[1]})`;
  const content = {
    hitPolicy: "first",
    inputs: Object.keys(fields).map((name) => ({ id: name, name, field: name })),
    outputs: [{ id: "discount", name: "discount", field: "discount" }],
    rules: rows.map(({ tests, discount }, index) => ({
      _id: `r${index}`,
      ...Object.fromEntries(Object.entries(tests).map(([name, test]) => [name, cellOf(test)])),
      discount: `${discount}`,
    })),
  };
  const node = (id: string, type: string): object => ({ id, name: id, type, position: { x: 0, y: 0 } });
  return {
    nodes: [node("in", "inputNode"), { ...node("table", "decisionTableNode"), content }, node("out", "outputNode")],
    edges: [
      { id: "a", sourceId: "in", targetId: "table", type: "edge" },
      { id: "b", sourceId: "table", targetId: "out", type: "edge" },
    ],
  };
}

const tiers = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];

/** Ten rules that join each order to its customer. There are ten orders to a customer. */
export const join = {
  customer: (n: number) => ({ id: n, tier: n % 10, credit: (n * 31) % 500 }),
  order: (n: number, customers: number) => ({ customer: (n * 7919) % customers, amount: (n * 13) % 1000, discount: 0 }),
  waybill: [
    "policy Join 1.0 fact c: object Customer id: int tier: int credit: int",
    "fact o: object Order customer: int amount: int discount: int",
    ...tiers.map(
      (tier) =>
        `rule r${tier} when c.tier == ${tier} and o.customer == c.id and o.amount > c.credit then o.discount = ${tier + 1}`,
    ),
  ].join("\n"),
  clips: (customers: number): string => `(deftemplate customer (slot id) (slot tier) (slot credit))
(deftemplate order (slot n) (slot customer) (slot amount))
${tiers.map((tier) => `(defrule r${tier} (customer (tier ${tier}) (id ?id) (credit ?c)) (order (customer ?id) (amount ?a&:(> ?a ?c))) => (bind ?*total* (+ ?*total* ${tier + 1})))`).join("\n")}
(deffunction pass ()
  (loop-for-count (?n 0 ${customers - 1}) (assert (customer (id ?n) (tier (mod ?n 10)) (credit (mod (* ?n 31) 500)))))
  (loop-for-count (?n 0 ${10 * customers - 1}) (assert (order (n ?n) (customer (mod (* ?n 7919) ${customers})) (amount (mod (* ?n 13) 1000)))))
  (run) (reset))`,
};
