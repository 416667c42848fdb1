export type { Instance } from "../operations/index.ts";
export type { Answer } from "./partners.ts";
export { testApplication, type Duration, type TestApplication, type TestOptions } from "./test-application.ts";
export type { Content, Properties, TestMessage } from "./test-message.ts";
export type { PipelineOptions } from "./transforms.ts";
