export type * from "./map.ts";
