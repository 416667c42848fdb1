import * as waybill from "../lib/waybill.mjs";

export const workloads = ["process"];
export const server = "file";
export const command = (given) => waybill.command({ ...given, app: "process-ts" });
