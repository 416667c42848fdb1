export * from "./directory.ts";
export * from "./party.ts";
export * from "./stored-parties.ts";
export * from "./tenures.ts";
