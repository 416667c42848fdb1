export { hostsNamedIn } from "../bindings/binding-file.ts";
export { bindingsByApplication, selectParties } from "../bindings/divide.ts";
export { assemblyOf, writeBindings, type ExportedApplication } from "../bindings/write-bindings.ts";
export * from "./differences.ts";
export * from "./environments.ts";
export * from "./pack-folder.ts";
export * from "./package-file.ts";
export * from "./resources.ts";
