export * from "./typescript/api.ts";
export { FlowError } from "./typescript/flow-error.ts";
