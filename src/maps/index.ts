export * from "./map.ts";
