import type { OpenDotNet } from "../dotnet/index.ts";
import type { PipelineEnvironment } from "./request.ts";

export { between, headOf, sliceOf } from "./bodies.ts";
export { readBtp } from "./btp.ts";
export { PipelineCompiler } from "./compiler.ts";
export { readJsonSchema } from "./json/json-schema.ts";
export { decodedHeader, partsOfMail } from "./mime/decoder.ts";
export { resolvePartyKey } from "./party.ts";
export * from "./pipeline.ts";
export * from "./request.ts";
export { markRepaired, passThruReceive, passThruTransmit } from "./runner.ts";
export { asComponent } from "./user-step.ts";
export { FieldReader, type Field } from "./xml/fields.ts";
export { compilePath } from "./xml/paths.ts";
export * from "./context-properties.ts";

/** For an application that has C#. */
export async function loadComponentClasses(open: OpenDotNet): Promise<NonNullable<PipelineEnvironment["classes"]>> {
  const { ComponentClasses } = await import("./csharp/component-classes.ts");
  let classes: InstanceType<typeof ComponentClasses> | undefined;
  return (catalog) => (classes ??= new ComponentClasses(open, catalog));
}
