export * from "./infer/infer.ts";
export * from "./sample/sample.ts";
export * from "./typescript/from-json-schema.ts";
export * from "./typescript/from-xsd.ts";
