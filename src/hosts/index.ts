export { measureMachine } from "./measure.ts";
export type * from "./node-options.ts";
export * from "./node.ts";
export * from "./runnable.ts";
export * from "./spool-folder.ts";
