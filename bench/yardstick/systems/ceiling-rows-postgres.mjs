export { command, workloads } from "./ceiling-rows-sqlite.mjs";
export const server = "postgres";
