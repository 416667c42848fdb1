export { measureMachine } from "./measure.ts";
export type * from "./node-options.ts";
export * from "./node.ts";
export { defaultTakeoverMs } from "./shift.ts";
