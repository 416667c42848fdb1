export * from "./bpel/front-end.ts";
export * from "./compiler.ts";
export { inspectVariables } from "./engine/inspection.ts";
export type * from "./orchestration.ts";
export { partyLookup, type FoundParty, type PartyQuery } from "./party-lookup.ts";
export * from "./subscription-keys.ts";
export * from "./typescript/front-end.ts";
export type { Env } from "./model.ts";
export type * from "./watcher.ts";
