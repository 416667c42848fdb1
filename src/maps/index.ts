export type { MapDrawing } from "./btm/drawing.ts";
export * from "./compiler.ts";
export * from "./map.ts";
export { asMap, type MapModule, type MessageShape } from "./module-map.ts";
export { joinParts, rootTypeOf } from "./parts.ts";
export { asStandIn, type StandIns } from "./stand-ins.ts";
export { jsonFromObject, objectFromJson } from "./objects/json.ts";
export { objectFromXml } from "./objects/from-xml.ts";
export { xmlFromObject } from "./objects/to-xml.ts";
