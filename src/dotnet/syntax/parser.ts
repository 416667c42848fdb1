import { type Place, WaybillError } from "../../base/index.ts";
import { Cursor } from "./cursor.ts";
import { Lexer } from "./lexer.ts";
import { DeclarationParser } from "./parse-declarations.ts";
import { preprocess } from "./preprocessor.ts";
import type { NamespaceSyntax, TypeDeclaration } from "./tree.ts";

/** The types that a file declares. Throws a `csharp.syntax` error. */
export function parseFile(text: string, origin: Place): TypeDeclaration[] {
  return parse(text, origin, (parser) => parser.file());
}

/** A class made of bare members. Throws a `csharp.syntax` error. */
export function parseScript(text: string, origin: Place, namespace: NamespaceSyntax): TypeDeclaration {
  const inside = parse(text, origin, (parser) => parser.bareMembers(namespace));
  return {
    kind: "class",
    at: origin,
    name: "Script",
    namespace,
    modifiers: new Set(),
    attributes: [],
    typeParameters: [],
    supertypes: [],
    ...inside,
  };
}

function parse<T>(text: string, origin: Place, read: (parser: DeclarationParser) => T): T {
  try {
    return read(new DeclarationParser(new Cursor(new Lexer(preprocess(text.replace(/\r\n?/g, "\n")), origin))));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new WaybillError("csharp.syntax", {
      ...origin,
      message: "The C# is nested too deeply.",
      hint: "Split it up.",
    });
  }
}
