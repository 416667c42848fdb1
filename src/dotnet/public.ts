export { DotNetException } from "./runtime/exceptions.ts";
export type { Ref, TypeDefinition } from "./types/definition.ts";
