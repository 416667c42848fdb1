export { notWritten, WaybillError } from "./base/index.ts";
export { Context, bodyOf, mainBody, propertyKey, readBody, withBodyPart } from "./messages/index.ts";
export type { Body, Message, Part, PropertyValue } from "./messages/index.ts";
export * from "./adapters/public.ts";
export * from "./pipelines/public.ts";
export * from "./maps/public.ts";
export * from "./dotnet/public.ts";
export * from "./orchestrations/public.ts";
export * from "./rules/public.ts";
