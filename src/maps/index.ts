export * from "./compiler.ts";
export * from "./map.ts";
export { asMap, type MapModule, type MessageShape } from "./module-map.ts";
export { joinParts } from "./parts.ts";
export { asStandIn, type StandIns } from "./stand-ins.ts";
export { jsonFromObject, objectFromJson } from "./objects/json.ts";
