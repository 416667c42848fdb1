export * from "./extensions.ts";
export type { OutputSettings } from "./output/output.ts";
export type { TransformOptions } from "./runtime/transformation.ts";
export { extensionOfClass } from "./scripts/bridge.ts";
export { xpathTypes } from "./scripts/navigator.ts";
export * from "./stylesheet.ts";
