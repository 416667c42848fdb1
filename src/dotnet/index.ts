export type { DotNetClass, DotNetMethod } from "./callable-class.ts";
export type { DotNet, DotNetOptions, ScriptBlock } from "./dotnet.ts";
export type * from "./embedding/index.ts";
export { openDotNet } from "./open.ts";
export type { PlainType } from "./plain-values.ts";
export * from "./public.ts";
export { bound } from "./types/definition.ts";
export * from "./invariant.ts";
