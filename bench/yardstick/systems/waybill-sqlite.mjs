export { command, workloads } from "../lib/waybill.mjs";
export const server = "file";
