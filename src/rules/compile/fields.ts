import { WaybillError } from "../../base/index.ts";
import { XmlNode } from "../../dotnet/index.ts";
import { isXmlCharacter } from "../../xml/index.ts";
import type { TypedDataRow, TypedObject, TypedXmlDocument } from "../facts/typed-facts.ts";
import { compilePath, locationOf, shortPath } from "../facts/xml-paths.ts";
import { refusal } from "../faults.ts";
import type { ValueType, Variable } from "../model.ts";
import { conversion, type Convert, isScalar, plainOf } from "./values.ts";

/** How to get at one field of a fact. */
export interface Accessor {
  read(fact: unknown): unknown;
  /** Takes a value of the field's type. */
  write(fact: unknown, value: unknown): void;
  exists(fact: unknown): boolean;
}

/** The fields of a .NET object are its members, so they have none. */
export function accessorOf(kind: Variable["kind"], path: string, type: ValueType): Accessor {
  if (!isScalar(type) && type !== "object")
    throw refusal("type", `The field ${shortPath(path)} cannot be of type ${type}.`, { symbol: type });
  const convert = reading(shortPath(path), type);
  if (kind === "xml") return xmlAccessor(path, type, convert);
  return kind === "row" ? columnAccessor(path, convert) : propertyAccessor(path, convert);
}

function reading(field: string, type: ValueType): Convert {
  const convert = conversion("object", type)!;
  const native = ({ string: "string", double: "number", bool: "boolean" } as Record<ValueType, string>)[type];
  return (value) => {
    if (typeof value === native || (type === "int" && typeof value === "number" && (value | 0) === value)) return value;
    try {
      return convert(value);
    } catch (cause) {
      const message = `The field ${field} cannot be read. ${(cause as Error).message}`;
      throw new WaybillError("rules.bad-value", { message, symbol: field, cause });
    }
  };
}

function missing(field: string, where: string): WaybillError {
  return new WaybillError("rules.missing-field", {
    message: `There is no field ${field} in ${where}.`,
    hint: "Add it to the fact, or let the rule test first that it exists.",
    symbol: field,
  });
}

function xmlAccessor(path: string, type: ValueType, convert: Convert): Accessor {
  const compiled = compilePath(path);
  const textOf = conversion(type, "string")!;
  const find = ({ node }: TypedXmlDocument): XmlNode | string | number | boolean => {
    const found = compiled.first(node);
    if (found === undefined) throw missing(shortPath(path), locationOf(node));
    return found;
  };
  return {
    read(fact: TypedXmlDocument) {
      const found = find(fact);
      return convert(found instanceof XmlNode ? found.text : found);
    },
    write(fact: TypedXmlDocument, value) {
      const found = find(fact);
      const text = (textOf(value) as string | null) ?? "";
      const fault = (why: string): WaybillError =>
        new WaybillError("rules.bad-value", { message: `The field ${shortPath(path)} cannot be set: ${why}.` });
      if (!(found instanceof XmlNode)) throw fault("it is a calculation, not a node");
      if (!isXmlText(text)) throw fault("the value holds a character that XML does not allow");
      found.text = text;
    },
    exists: ({ node }: TypedXmlDocument) => (compiled.first(node) ?? false) !== false,
  };
}

function isXmlText(text: string): boolean {
  for (const character of text) if (!isXmlCharacter(character.codePointAt(0)!)) return false;
  return true;
}

function columnAccessor(column: string, convert: Convert): Accessor {
  const cellOf = ({ cells, table }: TypedDataRow): unknown => {
    const value = cells.get(column);
    if (value === undefined) throw missing(column, `the table ${table}`);
    return value;
  };
  return {
    read: (row: TypedDataRow) => convert(cellOf(row)),
    write(row: TypedDataRow, value) {
      cellOf(row);
      row.cells.set(column, value);
    },
    exists: ({ cells }: TypedDataRow) => (cells.get(column) ?? null) !== null,
  };
}

type Properties = Record<string, unknown>;

/** `a.b` is a property of a property. */
function propertyAccessor(path: string, convert: Convert): Accessor {
  const outer = path.split(".");
  if (outer.some((name) => name in Object.prototype || name === "prototype"))
    throw refusal("bad-field", `${path} is part of every object, so it cannot be a field.`, { symbol: path });
  const last = outer.pop()!;
  const holderOf = ({ value }: TypedObject): Properties | undefined => {
    let holder = value as Properties | undefined;
    for (const name of outer) holder = holder?.[name] as Properties | undefined;
    return holder;
  };
  return {
    read(fact: TypedObject) {
      const value = holderOf(fact)?.[last];
      if (value === undefined) throw missing(path, `this ${fact.typeName}`);
      return convert(value);
    },
    write(fact: TypedObject, value) {
      const holder = holderOf(fact);
      if (typeof holder !== "object" || holder === null) throw missing(outer.join("."), `this ${fact.typeName}`);
      holder[last] = plainOf(value);
    },
    exists: (fact: TypedObject) => (holderOf(fact)?.[last] ?? null) !== null,
  };
}
