export * from "./client.ts";
export * from "./health.ts";
export { openApiDocument } from "./openapi.ts";
export * from "./serve-api.ts";
