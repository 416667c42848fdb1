import type { Cursor } from "./cursor.ts";
import type { TypeSyntax } from "./tree.ts";

export const typeKeywords: ReadonlySet<string> = new Set(
  "bool byte char decimal double float int long object sbyte short string uint ulong ushort void".split(" "),
);

export function parseType(cursor: Cursor): TypeSyntax {
  const type = tryType(cursor);
  if (!type) throw cursor.error("a type");
  return type;
}

/** The type of a variable, or nothing for `var`. */
export function unlessVar(type: TypeSyntax): TypeSyntax | undefined {
  return type.kind === "named" && type.name === "var" && !type.qualifier ? undefined : type;
}

/** Reads a type if one is next. After `is` and `as`, a `?` may instead be the conditional operator. */
export function tryType(cursor: Cursor, isNullable = (): boolean => true): TypeSyntax | undefined {
  return cursor.attempt(() => {
    const { at } = cursor;
    let type = cursor.is("(") ? tryTupleType(cursor) : tryNamedType(cursor);
    if (type && cursor.is("?") && isNullable() && cursor.accept("?")) type = { kind: "nullable", at, element: type };
    return type && withRanks(type, cursor);
  });
}

/** In `int[][,]` the first pair of brackets is the outer array. */
export function withRanks(element: TypeSyntax, cursor: Cursor): TypeSyntax {
  let rank = 1;
  while (cursor.is(",", rank)) rank++;
  if (!cursor.is("[") || !cursor.is("]", rank)) return element;
  cursor.index += rank + 1;
  return { kind: "array", at: element.at, rank, element: withRanks(element, cursor) };
}

function tryNamedType(cursor: Cursor): TypeSyntax | undefined {
  const { at } = cursor;
  const { kind, text } = cursor.peek();
  if (kind === "word" && typeKeywords.has(text))
    return { kind: "named", at, name: cursor.next().text, typeArguments: [] };
  let type: TypeSyntax | undefined;
  while (cursor.isName()) {
    type = { kind: "named", at, qualifier: type, name: cursor.name(), typeArguments: tryTypeArguments(cursor) ?? [] };
    if (!cursor.isName(1) || !(cursor.accept(".") || cursor.accept("::"))) break;
  }
  return type;
}

function tryTupleType(cursor: Cursor): TypeSyntax | undefined {
  const { at } = cursor;
  let count = 0;
  do {
    cursor.next();
    if (!tryType(cursor)) return undefined;
    if (cursor.isName()) cursor.next();
    count++;
  } while (cursor.is(","));
  return count > 1 && cursor.accept(")") ? { kind: "unsupported", at, what: "System.ValueTuple" } : undefined;
}

export function tryTypeArguments(cursor: Cursor): TypeSyntax[] | undefined {
  if (!cursor.is("<")) return undefined;
  return cursor.attempt(() => {
    cursor.next();
    const types = cursor.separated(() => tryType(cursor));
    return types.every((type) => type !== undefined) && cursor.accept(">") ? types : undefined;
  });
}
