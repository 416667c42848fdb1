// `compileXPath` is all that most need. The rest is for a language that embeds XPath in code of its own, as XSLT does.
export { axes } from "./axes.ts";
export * from "./code.ts";
export * from "./compiler.ts";
export * from "./evaluation.ts";
export * from "./functions.ts";
export * from "./node-test.ts";
export { type CompiledStep, isPlain } from "./paths.ts";
export { children, inDocumentOrder } from "./select.ts";
export * from "./syntax.ts";
export * from "./values.ts";
export * from "./xpath.ts";
