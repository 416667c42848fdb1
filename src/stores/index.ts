export { isPostgresAddress } from "./address.ts";
export * from "./open-store.ts";
export * from "./transfer/copy-rows.ts";
export * from "./transfer/site.ts";
