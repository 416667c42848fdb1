export * from "./adapter.ts";
export * from "./binding-options.ts";
export * from "./definition.ts";
export { dynamicEndpoints } from "./dynamic.ts";
export * from "./fields.ts";
export * from "./rivalry.ts";
export * from "./send-failure.ts";
