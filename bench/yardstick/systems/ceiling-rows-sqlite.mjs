// The rows that Waybill stores for a process, with no engine in front of them.
import { inCheckout } from "../lib/waybill.mjs";

export const workloads = ["process"];
export const server = "file";

export function command({ store, port }) {
  return [process.execPath, [inCheckout("bench/run.mjs"), inCheckout("bench/yardstick/lib/rows-only.ts"), store, port]];
}
