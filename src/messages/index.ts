export * from "./body.ts";
export * from "./context.ts";
export * from "./filter.ts";
export * from "./message.ts";
export * from "./property-keys.ts";
export * from "./scalars.ts";
export * from "./spool.ts";
export * from "./system-properties.ts";
