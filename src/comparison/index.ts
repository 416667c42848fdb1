export { compare, type Comparison } from "./compare.ts";
export type { Cause, Example, Report } from "./report.ts";
