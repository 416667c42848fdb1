export { between, headOf, sliceOf } from "./bodies.ts";
export { PipelineCompiler } from "./compiler.ts";
export { readJsonSchema } from "./json/json-schema.ts";
export { decodedHeader, partsOfMail } from "./mime/decoder.ts";
export { resolvePartyKey } from "./party.ts";
export * from "./pipeline.ts";
export * from "./request.ts";
export { markRepaired, passThruReceive, passThruTransmit } from "./runner.ts";
export { asComponent } from "./user-step.ts";
