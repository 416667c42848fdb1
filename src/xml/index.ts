export * from "./characters.ts";
export { parseElement, type XmlAttribute, XmlElement } from "./element.ts";
export {
  type ChunkDecoder,
  decodeText,
  encodingOfMark,
  findEncoding,
  type TextEncoding,
  utf16,
  utf16be,
  utf8,
} from "./encodings.ts";
export * from "./escape.ts";
export * from "./names.ts";
export { type NamespaceDeclaration, NamespaceScope } from "./reader/namespace-scope.ts";
export * from "./reader/reader.ts";
export * from "./reader/token.ts";
export { detectXmlEncoding } from "./reader/transcoder.ts";
export * from "./writer.ts";
export * from "./parse-tree.ts";
export * from "./tree.ts";
export * from "./xpath/index.ts";
