import * as waybill from "../lib/waybill.mjs";

export { server } from "./waybill-postgres.mjs";
export const workloads = ["process"];
export const command = (given) => waybill.command({ ...given, more: ["--env", "bam"] });
