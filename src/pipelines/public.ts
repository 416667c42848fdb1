export type * from "./pipeline.ts";
export * from "./user-component.ts";
