// Runs the same rules in Waybill, CLIPS and the ZEN engine, and checks that they agree:
//   apt-get install clips; npm install --prefix bench/rules
//   node bench/run.mjs bench/rules/compare.ts [rules = 1000] [customers = 1000]
// Each figure is the best of several passes, in facts a second. PEERS names another folder that has ZEN installed.
import { strictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join as joinPath, resolve } from "node:path";
import { loadPolicy, objectFact, type Policy, xmlFact } from "../../src/rules/public.ts";
import { rounded } from "../xml/measure.ts";
import { clipsTable, factCount, factsOf, join, type Table, tables, waybillTable, zenTable } from "./workloads.ts";

interface Measured {
  readonly perSecond: number;
  /** Of the discounts in one pass. */
  readonly total: number;
}

const [ruleCount = 1000, customerCount = 1000] = process.argv.slice(2).map(Number);
const folder = mkdtempSync(joinPath(tmpdir(), "waybill-bench-rules-"));
const secondsEach = 1;

function saved(name: string, text: string): string {
  writeFileSync(joinPath(folder, name), text);
  return joinPath(folder, name);
}

async function measure(count: number, pass: () => number | Promise<number>): Promise<Measured> {
  let [best, total] = [Infinity, 0];
  for (const end = performance.now() + 1000 * secondsEach; performance.now() < end;) {
    const start = performance.now();
    total = await pass();
    best = Math.min(best, performance.now() - start);
  }
  return { perSecond: (1000 * count) / best, total };
}

/** It times itself, so starting it and loading the rules do not count. */
function clips(program: string, count: number): Measured {
  const script = `(set-reset-globals FALSE)
(defglobal ?*total* = 0)
${program}
(deffunction main () (bind ?best 1e9) (bind ?end (+ (time) ${secondsEach}))
  (while (< (time) ?end) (bind ?*total* 0) (bind ?start (time)) (pass) (bind ?best (min ?best (- (time) ?start))))
  (printout t "result " ?best " " ?*total* crlf))
(main)
(exit)
`;
  const output = execFileSync("clips", ["-f2", saved("rules.clp", script)], { encoding: "utf8", input: "(exit)\n" });
  const [, seconds, total] = /result (\S+) (\d+)/.exec(output)!.map(Number);
  return { perSecond: count / seconds!, total: total! };
}

/** It evaluates on threads of its own, so it is given 100 facts at a time. It gets only the first tenth. */
async function zen(table: Table, facts: readonly object[]): Promise<Measured> {
  const { ZenEngine } = createRequire(resolve(process.env.PEERS ?? "bench/rules", "package.json"))(
    "@gorules/zen-engine",
  );
  const decision = new ZenEngine().createDecision(zenTable(table));
  return measure(facts.length, async () => {
    let total = 0;
    for (let start = 0; start < facts.length; start += 100) {
      const answers = await Promise.all(facts.slice(start, start + 100).map((fact) => decision.evaluate(fact)));
      for (const { result } of answers) total += result.discount ?? 0;
    }
    return total;
  });
}

function onObjects(policy: Policy, facts: readonly object[]): number {
  let total = 0;
  for (const fact of facts) {
    const order = { discount: 0, ...fact };
    policy.execute([objectFact("Order", order)]);
    total += order.discount;
  }
  return total;
}

/** With parsing and writing, which the peers do not do. */
function onDocuments(policy: Policy, documents: readonly Buffer[]): number {
  let total = 0;
  for (const bytes of documents) {
    const document = xmlFact(bytes);
    policy.execute([document]);
    total += Number(/<discount>(\d+)/.exec(document.bytes.toString())![1]);
  }
  return total;
}

const results: Record<string, object> = {};
for (const table of tables(ruleCount)) {
  const facts = factsOf(table);
  const few = facts.slice(0, factCount / 10);
  const documents = facts.map((fact) => {
    const fields = Object.entries({ ...fact, discount: 0 }).map(([name, value]) => `<${name}>${value}</${name}>`);
    return Buffer.from(`<Order>${fields.join("")}</Order>`);
  });
  const start = performance.now();
  const policy = await loadPolicy(saved("objects.rules", waybillTable(table, "object Order")));
  const loadMs = performance.now() - start;
  const xmlPolicy = await loadPolicy(saved("xml.rules", waybillTable(table, 'xml at "/Order"')));
  const ours = await measure(factCount, () => onObjects(policy, facts));
  const onXml = await measure(factCount, () => onDocuments(xmlPolicy, documents));
  const [theirs, zens] = [clips(clipsTable(table), factCount), await zen(table, few)];
  for (const other of [theirs, onXml]) strictEqual(other.total, ours.total);
  strictEqual(zens.total, onObjects(policy, few));
  results[`${ruleCount} rules, ${table.title}`] = {
    Waybill: rounded(ours.perSecond),
    CLIPS: rounded(theirs.perSecond),
    "× CLIPS": rounded(ours.perSecond / theirs.perSecond),
    ZEN: rounded(zens.perSecond),
    "× ZEN": rounded(ours.perSecond / zens.perSecond),
    "on XML": rounded(onXml.perSecond),
    "load, ms": rounded(loadMs),
  };
}

const joining = await loadPolicy(saved("join.rules", join.waybill));
for (const customers of [customerCount / 100, customerCount, 10 * customerCount]) {
  const ours = await measure(11 * customers, () => {
    const orders = Array.from({ length: 10 * customers }, (_, n) => objectFact("Order", join.order(n, customers)));
    joining.execute([
      ...Array.from({ length: customers }, (_, n) => objectFact("Customer", join.customer(n))),
      ...orders,
    ]);
    return orders.reduce((total, { value }) => total + value.discount, 0);
  });
  const theirs = clips(join.clips(customers), 11 * customers);
  strictEqual(theirs.total, ours.total);
  results[`${10 * customers} orders joined to ${customers} customers`] = {
    Waybill: rounded(ours.perSecond),
    CLIPS: rounded(theirs.perSecond),
    "× CLIPS": rounded(ours.perSecond / theirs.perSecond),
  };
}
console.table(results);
rmSync(folder, { recursive: true });
