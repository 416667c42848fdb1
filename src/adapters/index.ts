export * from "./adapter.ts";
export * from "./send-failure.ts";
