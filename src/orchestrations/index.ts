export type * from "./orchestration.ts";
export * from "./subscription-keys.ts";
