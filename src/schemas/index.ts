export { anySimpleType, anyType } from "./built-in-types.ts";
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
export * from "./validation/validator.ts";

/** Tools that only the command line needs, loaded when they are asked for. */
export const loadSampler = (): Promise<typeof import("./sample/sample.ts")> => import("./sample/sample.ts");
