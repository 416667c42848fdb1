import { typeOf, unbox } from "../runtime/casts.ts";
import { Pair, pairShape } from "../runtime/collections.ts";
import { badArgument, invalidOperation } from "../runtime/exceptions.ts";
import {
  Anonymous,
  areEqual,
  arrayFrom,
  type Behaviour,
  Boxed,
  boxerOf,
  compareValues,
  hashOf,
  shallowCopy,
  zeroOf,
} from "../runtime/objects.ts";
import { formatterOf, inheritedText, textWriterOf, toText } from "../runtime/text.ts";
import { bound, type Members, type Ref, type TypeDefinition } from "../types/definition.ts";
import type { Type } from "../types/type.ts";
import { each, nothing, optional, overloads } from "./members.ts";

const counting = (length: number): number[] => Array.from({ length }, (_, index) => index + 1);
const typeParameters = (count: number): string[] => counting(count).map((index) => `T${index}`);
const generic = (name: string, parameters: readonly string[]): string =>
  parameters.length > 0 ? `${name}<${parameters.join(", ")}>` : name;

function delegate(name: string, invoke: string): TypeDefinition {
  return { name, kind: "delegate", members: { [invoke]: nothing } };
}

const newTuple = bound(({ typeArguments }) => {
  const shape = typeArguments.map((type) => ({ box: boxerOf(type) }));
  return (...values: unknown[]) => new Anonymous(shape, values);
});

function pairMembers(key: string, value: string): Members {
  return {
    [`new(${key}, ${value})`]: bound(({ typeArguments }) => {
      const shape = pairShape(...typeArguments.map(boxerOf));
      return (...values: unknown[]) => new Pair(shape, values);
    }),
    [`${key} Key`]: bound(
      ({ result }) =>
        (self: Pair) =>
          self.values[0] ?? zeroOf(result),
    ),
    [`${value} Value`]: bound(
      ({ result }) =>
        (self: Pair) =>
          self.values[1] ?? zeroOf(result),
    ),
  };
}

function parseEnum(type: Type, text: string | null, ignoresCase: boolean): number | undefined {
  if (/^\s*[+-]?\d+\s*$/.test(text ?? "")) return Number(text);
  const fold = (name: string): string => (ignoresCase ? name.toLowerCase() : name);
  const values = text
    ?.split(",")
    .map((part) => [...type.enumValues].find(([name]) => fold(name) === fold(part.trim()))?.[1]);
  return values?.every((value) => value !== undefined) ? values.reduce((all, value) => all | value) : undefined;
}

const sortedValues = (type: Type): [string, number][] =>
  [...type.enumValues].sort((a, b) => (a[1] >>> 0) - (b[1] >>> 0));
const tryParseEnum = (type: Type, text: string | null, ignoresCase: boolean, result: Ref<number>): boolean => {
  const value = parseEnum(type, text, ignoresCase);
  result.value = value ?? 0;
  return value !== undefined;
};

export const objectTypes: readonly TypeDefinition[] = [
  { name: "System.Void", kind: "struct" },
  {
    name: "System.Object",
    members: {
      "new()": () => ({}),
      // An override that calls `base.ToString()` comes here, and must not be sent back to itself.
      "virtual string ToString()": (self: Behaviour) => (self.sourceType ? inheritedText(self) : toText(self)),
      "virtual bool Equals(object)": (self: Behaviour, other: unknown) =>
        self["Equals/1"] ? self === other : areEqual(self, other),
      "virtual int GetHashCode()": (self: Behaviour) => (self["GetHashCode/0"] ? 0 : hashOf(self)),
      "static bool Equals(object, object)": areEqual,
      "static bool ReferenceEquals(object, object)": (a: unknown, b: unknown) => a === b,
      "Type GetType()": bound(
        ({ registry }) =>
          (self: unknown) =>
            typeOf(self, registry),
      ),
      "object MemberwiseClone()": shallowCopy,
    },
  },
  { name: "System.ValueType" },
  { name: "System.Attribute", members: { "new()": () => ({}) } },
  { name: "System.EventArgs", members: { "new()": () => ({}) } },
  {
    name: "System.Type",
    members: {
      "string Name": (self: Type) =>
        self.kind === "array"
          ? `${self.element.shortName}[]`
          : self.shortName + (self.typeArguments.length > 0 ? `\`${self.typeArguments.length}` : ""),
      "string FullName": (self: Type) => self.toString(),
      "string Namespace": (self: Type) => self.name.slice(0, -self.shortName.length - 1) || null,
      "bool IsEnum": (self: Type) => self.kind === "enum",
      "bool IsArray": (self: Type) => self.kind === "array",
      "bool IsValueType": (self: Type) => self.isValueType,
      "Type BaseType": (self: Type) => self.base ?? null,
      "bool IsAssignableFrom(Type)": (self: Type, other: Type | null) => other?.ancestors.includes(self) ?? false,
      "bool IsSubclassOf(Type!)": (self: Type, other: Type) => self !== other && self.ancestors.includes(other),
    },
  },
  {
    name: "System.Enum",
    supertypes: ["IComparable", "IFormattable", "IConvertible", "ValueType"],
    members: {
      "string ToString(string)": (self: Boxed, format: string | null) =>
        formatterOf(self.type)(self.value, format, null),
      "bool HasFlag(Enum!)": (self: Boxed, flag: Boxed) => (Number(self.value) & Number(flag.value)) === flag.value,
      ...optional(
        "static object Parse",
        ["Type! enumType", "string!"],
        ["bool"],
        (type: Type, text: string, ignoresCase = false) => {
          const value = parseEnum(type, text, ignoresCase);
          if (value === undefined) throw badArgument(`Requested value '${text}' was not found.`);
          return new Boxed(type, value);
        },
      ),
      "static bool TryParse<T>(string, out T)": bound(
        ({ typeArguments: [type] }) =>
          (text, result) =>
            tryParseEnum(type!, text, false, result),
      ),
      "static bool TryParse<T>(string, bool, out T)": bound(
        ({ typeArguments: [type] }) =>
          (text, ignoresCase, result) =>
            tryParseEnum(type!, text, ignoresCase, result),
      ),
      "static bool IsDefined(Type! enumType, object!)": (type: Type, value: unknown) =>
        [...type.enumValues].some((entry) => entry.includes(unbox(value) as string)),
      "static string GetName(Type! enumType, object!)": (type: Type, value: unknown) =>
        sortedValues(type).find((entry) => entry[1] === unbox(value))?.[0] ?? null,
      "static string[] GetNames(Type! enumType)": (type: Type) => sortedValues(type).map(([name]) => name),
      "static Array GetValues(Type! enumType)": (type: Type) =>
        arrayFrom(type)(sortedValues(type).map(([, value]) => new Boxed(type, value))),
      "static object ToObject(Type! enumType, int)": (type: Type, value: number) => new Boxed(type, value),
    },
  },
  {
    name: "System.Nullable<T>",
    kind: "struct",
    members: {
      "new(T)": (value: unknown) => value,
      "bool HasValue": (self: unknown) => self !== null,
      "T Value": (self: unknown) => {
        if (self === null) throw invalidOperation("Nullable object must have a value.");
        return self;
      },
      ...optional(
        "T GetValueOrDefault",
        [],
        ["T"],
        bound(
          ({ result }) =>
            (self: unknown, otherwise = zeroOf(result)) =>
              self ?? otherwise,
        ),
      ),
      "string ToString()": bound(({ typeArguments: [type] }) => textWriterOf(type!)),
      "bool Equals(object)": bound(
        ({ typeArguments: [type] }) =>
          (self: unknown, other: unknown) =>
            areEqual(boxerOf(type!)(self), other),
      ),
      "int GetHashCode()": hashOf,
    },
  },
  {
    name: "System.IDisposable",
    kind: "interface",
    members: { "void Dispose()": (self: { dispose?(): void }) => self.dispose?.() },
  },
  {
    name: "System.ICloneable",
    kind: "interface",
    members: { "object Clone()": (self: unknown) => (Array.isArray(self) ? self.slice() : self) },
  },
  { name: "System.IComparable", kind: "interface", members: { "int CompareTo(object)": compareValues } },
  { name: "System.IComparable<T>", kind: "interface", members: { "int CompareTo(T)": compareValues } },
  { name: "System.IEquatable<T>", kind: "interface", members: { "bool Equals(T)": areEqual } },
  { name: "System.IFormattable", kind: "interface", members: { "string ToString(string, IFormatProvider)": toText } },
  { name: "System.IConvertible", kind: "interface" },
  { name: "System.IFormatProvider", kind: "interface" },
  { name: "System.DBNull", members: { "static DBNull Value": () => dbNull } },
  { name: "System.GC", members: overloads(["static void Collect()", "static void SuppressFinalize(object)"], nothing) },
  {
    name: "System.Collections.Generic.KeyValuePair<K, V>",
    kind: "struct",
    class: Pair,
    zero: new Pair(pairShape(), [null, null]),
    members: pairMembers("K", "V"),
  },
  {
    name: "System.Collections.DictionaryEntry",
    kind: "struct",
    class: Pair,
    zero: new Pair(pairShape(), [null, null]),
    members: pairMembers("object", "object"),
  },
  {
    name: "System.Tuple",
    members: each(counting(7).map(typeParameters), (list) => ({
      [`static ${generic("Tuple", list)} ${generic("Create", list)}(${list.join(", ")})`]: newTuple,
    })),
  },
  ...counting(7)
    .map(typeParameters)
    .map((list) => ({
      name: generic("System.Tuple", list),
      members: {
        [`new(${list.join(", ")})`]: newTuple,
        ...each(counting(list.length), (index) => ({
          [`T${index} Item${index}`]: (self: Anonymous) => self.values[index - 1],
        })),
      },
    })),
  ...[0, ...counting(6)]
    .map(typeParameters)
    .flatMap((list) => [
      delegate(generic("System.Action", list), `void Invoke(${list.join(", ")})`),
      delegate(generic("System.Func", [...list, "R"]), `R Invoke(${list.join(", ")})`),
    ]),
  delegate("System.Predicate<T>", "bool Invoke(T)"),
  delegate("System.Comparison<T>", "int Invoke(T, T)"),
  delegate("System.Converter<T, R>", "R Invoke(T)"),
  delegate("System.Text.RegularExpressions.MatchEvaluator", "string Invoke(Match)"),
  {
    name: "System.Lazy<T>",
    members: {
      ...optional("new", ["Func<T>!"], ["bool"], (make: () => unknown) => ({ make })),
      "T Value": (self: { make(): unknown; value?: unknown }) =>
        "value" in self ? self.value : (self.value = self.make()),
      "bool IsValueCreated": (self: object) => "value" in self,
    },
  },
];

export const dbNull = Object.freeze({ toString: () => "" });
