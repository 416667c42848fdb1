export * from "./compiler.ts";
export type * from "./orchestration.ts";
export * from "./subscription-keys.ts";
