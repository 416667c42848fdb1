export { anySimpleType, anyType } from "./built-in-types.ts";
export * from "./catalog.ts";
export * from "./loader.ts";
export * from "./model.ts";
export { propertyTypeOf } from "./properties.ts";
export * from "./schema.ts";
export * from "./steps.ts";
