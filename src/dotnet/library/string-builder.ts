import { inRange } from "../runtime/arrays.ts";
import type { Provider } from "../runtime/culture.ts";
import { outOfRange } from "../runtime/exceptions.ts";
import { textOfChars } from "../runtime/objects.ts";
import { formatComposite, textWriterOf } from "../runtime/text.ts";
import { type BoundImplementation, bound, type TypeDefinition } from "../types/definition.ts";
import { each, nothing, optional, overloads } from "./members.ts";
import { insert, remove, repeat, replace, substring } from "./strings.ts";

type Text = string | null;

/** JavaScript joins strings lazily, so one string is all that a builder needs. */
export class StringBuilder {
  text = "";

  append(text: string): this {
    this.text += text;
    return this;
  }

  become(text: string): this {
    this.text = text;
    return this;
  }

  toString(): string {
    return this.text;
  }
}

/** The types that `Append` and `Write` have overloads for. The rest convert to one of these. */
export const writableTypes = [
  "string",
  "char",
  "int",
  "uint",
  "long",
  "ulong",
  "float",
  "double",
  "decimal",
  "bool",
  "object",
  "char[]",
];

/** A member whose last argument is a value of `type`, and which wants that value's text. */
export function withText(
  type: string,
  make: (write: (value: unknown) => string) => (...values: never[]) => unknown,
): BoundImplementation {
  const chars = (codes: unknown): string => textOfChars((codes as number[] | null) ?? []);
  return bound(({ registry }) => make(type === "char[]" ? chars : textWriterOf(registry.get(type))) as () => unknown);
}

export const stringBuilderType: TypeDefinition = {
  name: "System.Text.StringBuilder",
  class: StringBuilder,
  members: {
    ...optional("new", [], ["int capacity", "int maxCapacity"], () => new StringBuilder()),
    ...optional("new", ["string"], ["int capacity"], (text: Text) => new StringBuilder().append(text ?? "")),
    ...each(writableTypes, (type) => ({
      [`StringBuilder Append(${type})`]: withText(
        type,
        (write) => (self: StringBuilder, value: unknown) => self.append(write(value)),
      ),
      [`StringBuilder Insert(int index, ${type})`]: withText(
        type,
        (write) => (self: StringBuilder, index: number, value: unknown) =>
          self.become(insert(self.text, index, write(value))),
      ),
    })),
    "StringBuilder Append(char, int repeatCount)": (self: StringBuilder, code: number, count: number) =>
      self.append(repeat(code, count)),
    "StringBuilder Append(string, int startIndex, int count)": (
      self: StringBuilder,
      text: Text,
      start: number,
      count: number,
    ) => self.append(substring(text ?? "", start, count)),
    "StringBuilder Append(char[]!, int startIndex, int charCount)": (
      self: StringBuilder,
      codes: number[],
      start: number,
      count: number,
    ) => self.append(substring(textOfChars(codes), start, count)),
    "StringBuilder Insert(int index, string, int count)": (
      self: StringBuilder,
      index: number,
      text: Text,
      count: number,
    ) => self.become(insert(self.text, index, (text ?? "").repeat(count))),
    ...optional("StringBuilder AppendLine", [], ["string"], (self: StringBuilder, text: Text = null) =>
      self.append(`${text ?? ""}\r\n`),
    ),
    "StringBuilder AppendFormat(string! format, object arg0)": (self: StringBuilder, format: string, value: unknown) =>
      self.append(formatComposite(format, [value], null)),
    "StringBuilder AppendFormat(string! format, params object[]! args)": (
      self: StringBuilder,
      format: string,
      values: unknown[],
    ) => self.append(formatComposite(format, values, null)),
    "StringBuilder AppendFormat(IFormatProvider, string! format, params object[]! args)": (
      self: StringBuilder,
      provider: Provider,
      format: string,
      values: unknown[],
    ) => self.append(formatComposite(format, values, provider)),
    "StringBuilder Remove(int startIndex, int length)": (self: StringBuilder, start: number, count: number) =>
      self.become(remove(self.text, start, count)),
    ...each(["string", "char"], (type) => {
      const textOf = (value: Text | number): Text => (typeof value === "number" ? String.fromCharCode(value) : value);
      const body = (
        self: StringBuilder,
        old: string | number,
        replacement: Text | number,
        start = 0,
        count = self.text.length,
      ): StringBuilder =>
        self.become(
          insert(
            remove(self.text, start, count),
            start,
            replace(substring(self.text, start, count), textOf(old)!, textOf(replacement)),
          ),
        );
      return overloads(
        ["", ", int startIndex, int count"].map(
          (rest) => `StringBuilder Replace(${type}! oldValue, ${type} newValue${rest})`,
        ),
        body,
      );
    }),
    "StringBuilder Clear()": (self: StringBuilder) => self.become(""),
    ...overloads(["int Length", "int Capacity"], (self: StringBuilder) => self.text.length),
    "set int Capacity": nothing,
    "set int Length": (self: StringBuilder, length: number) => {
      if (length < 0) throw outOfRange("value", "Length cannot be less than zero.");
      self.become(self.text.slice(0, length).padEnd(length, "\0"));
    },
    "char this[int]": ({ text }: StringBuilder, index: number) => text.charCodeAt(inRange(index, text.length)),
    "set char this[int]": (self: StringBuilder, index: number, code: number) =>
      self.become(insert(remove(self.text, index, 1), index, String.fromCharCode(code))),
    "string ToString()": (self: StringBuilder) => self.text,
    "string ToString(int startIndex, int length)": (self: StringBuilder, start: number, length: number) =>
      substring(self.text, start, length),
  },
};
