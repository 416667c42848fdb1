export * from "./clock.ts";
export * from "./entry-path.ts";
export * from "./errors.ts";
export * from "./findings.ts";
export * from "./ids.ts";
export * from "./limits.ts";
export * from "./logger.ts";
export * from "./sources.ts";
