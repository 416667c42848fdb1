import { setFlagsFromString } from "node:v8";
import type { Parser } from "web-tree-sitter";
import { builtPath, type Place, WaybillError } from "../../base/index.ts";
import { Concrete, SourceText } from "./concrete.ts";
import { preprocess } from "./preprocessor.ts";
import { readFile } from "./read-declarations.ts";
import type { TypeDeclaration } from "./tree.ts";

/** Gives the types that a file declares. Throws a `csharp.syntax` error. */
export type ParseCSharp = (text: string, origin: Place) => TypeDeclaration[];

// The runtime is the process's own and cannot be initialised twice at once, so every caller shares one parser.
let loading: Promise<Parser> | undefined;

async function startParser(): Promise<Parser> {
  const { Language, Parser } = await import("web-tree-sitter");
  await Parser.init();
  // V8 would optimise the grammar's huge lexer in the background, which holds the process open for 0.4 s.
  setFlagsFromString("--liftoff-only");
  try {
    return new Parser().setLanguage(await Language.load(builtPath("assets/tree-sitter-c_sharp.wasm")));
  } finally {
    setFlagsFromString("--no-liftoff-only");
    setFlagsFromString("--wasm-tier-up");
    setFlagsFromString("--wasm-dynamic-tiering");
  }
}

export async function loadParser(): Promise<ParseCSharp> {
  const parser = await (loading ??= startParser());
  return (text, origin) => {
    try {
      let root = parse(parser, preprocess(text.replace(/\r\n?/g, "\n")), origin);
      const falseCasts = root.search(isFalseCast);
      if (falseCasts.length > 0) root = parse(parser, withDoubledParentheses(root.source.text, falseCasts), origin);
      const [fault] = root.search((node) => node.type === "ERROR" || node.isMissing);
      if (fault) throw syntaxError(fault);
      return readFile(root);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      throw new WaybillError("csharp.syntax", {
        ...origin,
        message: "The C# is nested too deeply.",
        hint: "Split it up.",
      });
    }
  };
}

function parse(parser: Parser, text: string, origin: Place): Concrete {
  const tree = parser.parse(text)!;
  const cursor = tree.walk();
  try {
    return new Concrete(cursor, new SourceText(text, origin));
  } finally {
    cursor.delete();
    tree.delete();
  }
}

// C# reads `(a) - 1` as a subtraction, but the grammar takes it for a cast. It reads `((a)) - 1` rightly.
function isFalseCast(node: Concrete): boolean {
  if (node.type !== "cast_expression") return false;
  const type = node.optional("type")?.type;
  return (type === "identifier" || type === "qualified_name") && /^[-+*&^]/.test(node.optional("value")?.text ?? "");
}

function withDoubledParentheses(text: string, casts: readonly Concrete[]): string {
  const types = casts.map((cast) => cast.get("type")).sort((a, b) => b.start - a.start);
  return types.reduce((all, type) => `${all.slice(0, type.start)}(${type.text})${all.slice(type.end)}`, text);
}

function syntaxError(fault: Concrete): WaybillError {
  const near = fault.text.trim().split("\n")[0]!.slice(0, 40);
  return new WaybillError("csharp.syntax", {
    ...fault.at,
    message: fault.isMissing ? `The C# lacks "${fault.type}" here.` : `The C# cannot be read near "${near}".`,
    hint: "Correct the source.",
  });
}
