export * from "./client.ts";
export * from "./health.ts";
