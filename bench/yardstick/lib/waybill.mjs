// Runs this checkout's build. $WAYBILL names another command line, such as "node --cpu-prof dist/cli.js".
import { fileURLToPath } from "node:url";

export const inCheckout = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

export const workloads = ["route", "process"];

export function command({ workload, store, port, app = workload, more = [] }) {
  const [program, ...words] = process.env.WAYBILL?.split(" ") ?? [process.execPath, inCheckout("dist/cli.js")];
  return [program, [...words, "run", inCheckout(`bench/apps/${app}`), "--store", store, "--port", port, ...more]];
}
