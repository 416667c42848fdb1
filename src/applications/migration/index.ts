export type { Blocker } from "./blockers.ts";
export type { Interface, Readiness, Step } from "./interfaces.ts";
export * from "./inventory.ts";
export * from "./stubs/plan-stubs.ts";
