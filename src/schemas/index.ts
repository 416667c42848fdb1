export { anyType } from "./built-in-types.ts";
export * from "./catalog.ts";
export * from "./loader.ts";
export * from "./model.ts";
export { propertyTypeOf } from "./properties.ts";
export * from "./schema.ts";
export * from "./steps.ts";
export type { FlatLayouts, FlatPiece, FlatReadOptions } from "./flat-file/interchange.ts";
export type { FlatFile } from "./flat-file/layout.ts";
export * from "./flat-file/read-layout.ts";
export * from "./flat-file/reader.ts";
export * from "./flat-file/writer.ts";
export { flatten } from "./validation/flatten.ts";
export * from "./validation/validator.ts";
export type { InferOptions } from "./infer/infer.ts";
export * from "./json-text.ts";
export * from "./object-shape.ts";
export * from "./sniff.ts";

/** Samples, inference and TypeScript types. A server needs none of them, so they load only when asked for. */
export function loadSchemaTools(): Promise<typeof import("./tools.ts")> {
  return import("./tools.ts");
}
