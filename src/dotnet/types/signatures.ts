import { WaybillError } from "../../base/index.ts";
import type { Passing } from "../syntax/tree.ts";

export interface ParameterSignature {
  readonly name: string;
  readonly type: string;
  readonly passing: Passing;
  readonly isParams: boolean;
  readonly refusesNull: boolean;
}

/** A member's signature as a `TypeDefinition` writes it, taken apart. Its types are still text. */
export interface Signature {
  readonly name: string;
  readonly modifiers: ReadonlySet<string>;
  readonly typeParameters: readonly string[];
  readonly parameters: readonly ParameterSignature[];
  readonly result: string;
}

const memberPattern =
  /^((?:(?:public|static|const|virtual|set) )*)(?:new|(.+?) (operator \S+?|\w+)(?:<([\w, ]+)>)?)(?:\((.*)\)|\[(.*)\])?$/;
const parameterPattern = /^(?:(this|out|ref|params) )?(.+?)(!)?(?: (\w+))?$/;

export function parseSignature(text: string, typeName: string): Signature {
  const match = memberPattern.exec(text.trim());
  if (!match) {
    throw new WaybillError("csharp.signature", {
      message: `"${text}" in the definition of ${typeName} is not a member's signature.`,
      hint: 'Write it as "static string Format(string value, int width)".',
      symbol: typeName,
    });
  }
  const [, prefix, result, word, typeParameters = "", methodList, indexList] = match;
  const modifiers = new Set(["public", ...prefix!.split(" ")]);
  if (methodList?.startsWith("this ")) modifiers.add("extension").add("static");
  if (modifiers.has("const")) modifiers.add("static");
  const parameters = splitList(methodList ?? indexList ?? "").map(parseParameter);
  const shared = { modifiers, typeParameters: splitList(typeParameters), parameters };
  if (!result || !word) return { ...shared, name: ".ctor", result: "void" };
  if (methodList !== undefined) return { ...shared, name: word.replace("operator ", "op_"), result };
  const property = word === "this" ? "Item" : word;
  if (!modifiers.has("set")) return { ...shared, name: `get_${property}`, result };
  return { ...shared, name: `set_${property}`, parameters: [...parameters, parseParameter(result)], result: "void" };
}

function parseParameter(text: string): ParameterSignature {
  const [, modifier, type, bang, name = "value"] = parameterPattern.exec(text)!;
  const passing = modifier === "out" || modifier === "ref" ? modifier : "value";
  return { name, type: type!, passing, isParams: modifier === "params", refusesNull: bang !== undefined };
}

/** Splits at the commas that are outside any brackets. */
function splitList(text: string): string[] {
  const items: string[] = [];
  let depth = 0;
  let start = 0;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === "<" || character === "[") depth++;
    else if (character === ">" || character === "]") depth--;
    else if (character === "," && depth === 0) {
      items.push(text.slice(start, index).trim());
      start = index + 1;
    }
  }
  return text.trim() === "" ? [] : [...items, text.slice(start).trim()];
}

/** `List<T>` gives `List` and `T`. */
export function splitGeneric(text: string): { name: string; typeArguments: string[] } {
  const open = text.indexOf("<");
  if (open < 0) return { name: text, typeArguments: [] };
  return { name: text.slice(0, open), typeArguments: splitList(text.slice(open + 1, -1)) };
}
