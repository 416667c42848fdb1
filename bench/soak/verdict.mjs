// What a soak must show. Each finding is a sentence, with `pass`, `FAIL`, or `skip` where the run was too short to tell.
import { readdirSync } from "node:fs";
import { unkilled } from "./faults.mjs";
import { expectedAt } from "./orders.mjs";

const growthTolerance = 0.1;
/** Of the planned orders. The senders hold back while the node is far behind. */
const leastShare = 0.5;
/** In a shorter soak, the store is still filling up to its retention when its size is first taken. */
const minutesToLevel = 15;

export const megabytes = (bytes) => (bytes / 2 ** 20).toFixed(0);
const finding = (passes, sentence) => [passes ? "pass" : "FAIL", sentence];
const none = (what, list) =>
  finding(list.length === 0, `${list.length} ${what}${list.length > 0 ? `: ${list.slice(0, 5).join("; ")}` : "."}`);

export function judgeOrders(ledger, planned) {
  return [
    finding(
      ledger.count >= planned * leastShare,
      `${ledger.count} orders were sent, of ${planned.toFixed(0)} planned.`,
    ),
    ...Object.keys(expectedAt).map((name) =>
      none(`of ${ledger.count} orders are missing at ${name}`, ledger.missingAt(name)),
    ),
    none(`arrivals or answers were wrong (${ledger.repeats} sends were repeated under the same id)`, ledger.wrongs),
    none("orders were out of turn in their lane", ledger.misordered),
  ];
}

export async function judgeRemains({ node, store, folders }) {
  const verified = node.command("verify");
  const unfinished = JSON.parse(node.command("instances", "list", "--json").stdout);
  const open = await store.query(`SELECT ActivityID AS id FROM bam_Order_Active`);
  return [
    finding(
      verified.status === 0,
      `waybill verify: ${(verified.stdout + verified.stderr).trim().replaceAll("\n", " ")}`,
    ),
    none(
      "instances are unfinished",
      unfinished.map(({ service, status, reason }) => `${service} ${status} ${reason ?? ""}`),
    ),
    none(
      "activities are open",
      open.map(({ id }) => id),
    ),
    none(
      "files are left in the ports' folders",
      folders.flatMap((folder) => readdirSync(folder)),
    ),
  ];
}

/** Sets the last quarter of the stretch without kills against its second. The first is for warming up. */
export function judgeGrowth(samples, minutes) {
  const quarterLength = (unkilled.to - unkilled.from) / 4;
  function median(quarter, measure) {
    const values = samples
      .filter(({ progress }) => Math.ceil((progress - unkilled.from) / quarterLength) === quarter)
      .flatMap((sample) => sample[measure] ?? []);
    return values.sort((a, b) => a - b)[values.length >> 1];
  }
  const measures = { node: "The node's memory", worker: "The largest worker's memory", store: "The store's size" };
  return Object.entries(measures).map(([measure, name]) => {
    if (minutes < minutesToLevel) return ["skip", `${name} is judged in a soak of ${minutesToLevel} minutes or more.`];
    const [early, late] = [median(2, measure), median(4, measure)];
    const sentence = `${name} went from ${megabytes(early)} MB to ${megabytes(late)} MB in ${(2 * quarterLength * minutes).toFixed(1)} minutes.`;
    return finding(early > 0 && late <= early * (1 + growthTolerance), sentence);
  });
}
