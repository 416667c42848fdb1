export { objectFact, tableFact, xmlFact } from "./facts/typed-facts.ts";
export type { TypedDataTable, TypedObject, TypedXmlDocument } from "./facts/typed-facts.ts";
export type { LoadPolicyOptions } from "./compile-file.ts";
export { loadPolicy } from "./load-policy.ts";
export type { Execution, Policy } from "./policy.ts";
export type { Firing, PolicyTrace } from "./trace.ts";
