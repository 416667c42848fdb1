import { converterTo, tryParseBoolean } from "../runtime/convert.ts";
import { numberFormatOf, type Provider } from "../runtime/culture.ts";
import { Decimal, type Rounding } from "../runtime/decimal.ts";
import { DotNetException, outOfRange, overflow, tryInto } from "../runtime/exceptions.ts";
import {
  divide,
  type IntegerKind,
  integerKinds,
  remainder,
  roundAwayFromZero,
  roundToEven,
} from "../runtime/integers.ts";
import { numberParser, numberStyles, type Numeric } from "../runtime/number-parse.ts";
import { areEqual, compareValues } from "../runtime/objects.ts";
import { formatterOf } from "../runtime/text.ts";
import { bound, enumOf, type Members, type Ref, type TypeDefinition } from "../types/definition.ts";
import { comparisons, each, optional, overloads, valueInterfaces } from "./members.ts";

/** `ToString` with and without a format and a culture. */
export function formatting(type: string): Members {
  return {
    ...optional(
      "string ToString",
      [],
      ["string format", "IFormatProvider provider"],
      bound(({ registry }) => {
        const write = formatterOf(registry.get(type));
        return (self: unknown, format = null, provider = null) => write(self, format, provider);
      }),
    ),
    "string ToString(IFormatProvider provider)": bound(({ registry }) => {
      const write = formatterOf(registry.get(type));
      return (self: unknown, provider: Provider) => write(self, null, provider);
    }),
  };
}

function numberType(name: string, keyword: string, zero: Numeric, members: Members): TypeDefinition {
  const parser = numberParser(keyword);
  const tryParse = (text: string | null, styles: number, provider: Provider, result: Ref<Numeric>): boolean => {
    const parsed = text === null ? "format" : parser.tryParse(text, styles, numberFormatOf(provider));
    return tryInto(result, zero, typeof parsed === "string" ? undefined : parsed);
  };
  return {
    name: `System.${name}`,
    kind: "struct",
    class: zero instanceof Decimal ? Decimal : undefined,
    zero,
    supertypes: valueInterfaces(keyword),
    members: {
      ...formatting(keyword),
      ...optional(
        `static ${keyword} Parse`,
        ["string! s"],
        ["IFormatProvider provider"],
        (text: string, provider: Provider) => parser.parse(text, parser.styles, numberFormatOf(provider)),
      ),
      ...optional(
        `static ${keyword} Parse`,
        ["string! s", "NumberStyles style"],
        ["IFormatProvider provider"],
        (text: string, styles: number, provider: Provider) => parser.parse(text, styles, numberFormatOf(provider)),
      ),
      [`static bool TryParse(string s, out ${keyword} result)`]: (text: string | null, result: Ref<Numeric>) =>
        tryParse(text, parser.styles, null, result),
      [`static bool TryParse(string s, NumberStyles style, IFormatProvider provider, out ${keyword} result)`]: tryParse,
      [`int CompareTo(${keyword})`]: compareValues,
      [`bool Equals(${keyword})`]: areEqual,
      ...members,
    },
  };
}

function constants(type: string, values: Readonly<Record<string, unknown>>): Members {
  return each(Object.entries(values), ([name, value]) => ({ [`const ${type} ${name}`]: () => value }));
}

function integerType({ name, keyword, bits, min, max }: IntegerKind): TypeDefinition {
  // Types smaller than an int compare by subtracting.
  const compare = bits < 32 ? { [`int CompareTo(${keyword})`]: (a: number, b: number) => a - b } : {};
  return numberType(name, keyword, bits === 64 ? 0n : 0, {
    ...constants(keyword, { MinValue: min, MaxValue: max }),
    ...compare,
  });
}

function floatingType(name: string, keyword: string, max: number, epsilon: number): TypeDefinition {
  return numberType(name, keyword, 0, {
    ...constants(keyword, {
      MinValue: -max,
      MaxValue: max,
      Epsilon: epsilon,
      NaN,
      PositiveInfinity: Infinity,
      NegativeInfinity: -Infinity,
    }),
    [`static bool IsNaN(${keyword})`]: Number.isNaN,
    [`static bool IsInfinity(${keyword})`]: (value: number) => Math.abs(value) === Infinity,
    [`static bool IsPositiveInfinity(${keyword})`]: (value: number) => value === Infinity,
    [`static bool IsNegativeInfinity(${keyword})`]: (value: number) => value === -Infinity,
  });
}

function rounding<T>(type: string, round: (value: T, places: number, isAway: boolean) => T): Members {
  const places = type === "double" ? "int digits" : "int decimals";
  return {
    ...optional(`static ${type} Round`, [type], [places, "MidpointRounding mode"], (value: T, count = 0, mode = 0) =>
      round(value, count, mode === 1),
    ),
    [`static ${type} Round(${type}, MidpointRounding mode)`]: (value: T, mode: number) => round(value, 0, mode === 1),
  };
}

const wholeRoundings: Readonly<Record<string, Rounding>> = { Floor: "floor", Ceiling: "ceiling", Truncate: "truncate" };
const decimalRounding: Members = {
  ...rounding<Decimal>("decimal", (value, places, isAway) => {
    if (places < 0 || places > 28)
      throw outOfRange("decimals", "Decimal can only round to between 0 and 28 digits of precision.");
    return value.round(places, isAway ? "away" : "even");
  }),
  ...each(Object.entries(wholeRoundings), ([name, mode]) => ({
    [`static decimal ${name}(decimal)`]: (value: Decimal) => value.round(0, mode),
  })),
};

function roundDouble(value: number, places: number, isAway: boolean): number {
  if (places < 0 || places > 15) throw outOfRange("digits", "Rounding digits must be between 0 and 15, inclusive.");
  const scale = Number(`1e${places}`);
  return Math.abs(value) < 1e16 ? (isAway ? roundAwayFromZero : roundToEven)(value * scale) / scale : value;
}

const decimalOperation = (symbol: string, name: string, operate: (a: Decimal, b: Decimal) => Decimal): Members =>
  overloads(
    [`static decimal operator ${symbol}(decimal, decimal)`, `static decimal ${name}(decimal, decimal)`],
    operate,
  );

const integers = [...integerKinds.values()].filter(({ keyword }) => keyword !== "char");

const decimalType = numberType("Decimal", "decimal", Decimal.zero, {
  ...constants("decimal", {
    Zero: Decimal.zero,
    One: Decimal.fromInteger(1),
    MinusOne: Decimal.fromInteger(-1),
    MaxValue: Decimal.max,
    MinValue: Decimal.max.negate(),
  }),
  ...comparisons("decimal"),
  ...decimalRounding,
  ...decimalOperation("+", "Add", (a, b) => a.add(b)),
  ...decimalOperation("-", "Subtract", (a, b) => a.subtract(b)),
  ...decimalOperation("*", "Multiply", (a, b) => a.multiply(b)),
  ...decimalOperation("/", "Divide", (a, b) => a.divide(b)),
  ...decimalOperation("%", "Remainder", (a, b) => a.remainder(b)),
  ...overloads(["static decimal operator -(decimal)", "static decimal Negate(decimal)"], (value: Decimal) =>
    value.negate(),
  ),
  "static decimal operator +(decimal)": (value: Decimal) => value,
  ...each(["int", "uint", "long", "ulong", "float", "double"], (from) => ({
    [`new(${from})`]: converterTo("decimal", from),
  })),
  "static double ToDouble(decimal)": converterTo("double", "decimal"),
  "static float ToSingle(decimal)": converterTo("float", "decimal"),
  ...each(integers, ({ keyword, name }) => ({
    [`static ${keyword} To${name}(decimal)`]: (value: Decimal) =>
      converterTo(keyword, "decimal")(value.round(0, "truncate")),
  })),
  "static int[] GetBits(decimal)": ({ units, scale }: Decimal) => [
    ...[0n, 32n, 64n].map((shift) => Number(BigInt.asIntN(32, (units < 0n ? -units : units) >> shift))),
    (scale << 16) | (Number(units < 0n) << 31),
  ],
});

const mathType: TypeDefinition = {
  name: "System.Math",
  members: {
    ...constants("double", { PI: Math.PI, E: Math.E }),
    ...each(
      ["Sqrt", "Exp", "Log", "Log10", "Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Sinh", "Cosh", "Tanh", "Floor"],
      (name) => ({
        [`static double ${name}(double)`]: Math[name.toLowerCase() as "sqrt"],
      }),
    ),
    "static double Ceiling(double)": Math.ceil,
    "static double Truncate(double)": Math.trunc,
    "static double Atan2(double, double)": Math.atan2,
    // V8's own powers of ten can be off in the last digit.
    "static double Pow(double, double)": (base: number, exponent: number) =>
      base === 10 && Number.isSafeInteger(exponent) ? Number(`1e${exponent}`) : base ** exponent,
    "static double Log(double, double)": (value: number, base: number) =>
      base === 1 ? NaN : Math.log(value) / Math.log(base),
    "static double IEEERemainder(double, double)": (a: number, b: number) => a - b * roundToEven(a / b),
    "static long BigMul(int, int)": (a: number, b: number) => BigInt(a) * BigInt(b),
    "static int DivRem(int, int, out int)": (a: number, b: number, rest: Ref<number>) => {
      rest.value = remainder(a, b) | 0;
      return divide(a, b) | 0;
    },
    ...rounding("double", roundDouble),
    ...decimalRounding,
    ...each(integers, ({ keyword }) => ({
      [`static ${keyword} Max(${keyword}, ${keyword})`]: (a: number, b: number) => (a > b ? a : b),
      [`static ${keyword} Min(${keyword}, ${keyword})`]: (a: number, b: number) => (a < b ? a : b),
    })),
    ...each(
      integers.filter(({ isSigned }) => isSigned),
      ({ keyword, min }) => ({
        [`static int Sign(${keyword})`]: (value: number) => Number(value > 0) - Number(value < 0),
        [`static ${keyword} Abs(${keyword})`]: (value: number) => {
          if (value === min) throw overflow("Negating the minimum value of a twos complement number is invalid.");
          return value < 0 ? -value : value;
        },
      }),
    ),
    ...each(["float", "double"], (keyword) => ({
      [`static ${keyword} Max(${keyword}, ${keyword})`]: Math.max,
      [`static ${keyword} Min(${keyword}, ${keyword})`]: Math.min,
      [`static ${keyword} Abs(${keyword})`]: Math.abs,
      [`static int Sign(${keyword})`]: (value: number) => {
        if (Number.isNaN(value))
          throw new DotNetException(
            "System.ArithmeticException",
            "Function does not accept floating point Not-a-Number values.",
          );
        return Math.sign(value) + 0;
      },
    })),
    "static decimal Max(decimal, decimal)": (a: Decimal, b: Decimal) => (a.compareTo(b) >= 0 ? a : b),
    "static decimal Min(decimal, decimal)": (a: Decimal, b: Decimal) => (a.compareTo(b) < 0 ? a : b),
    "static decimal Abs(decimal)": (value: Decimal) => value.abs(),
    "static int Sign(decimal)": (value: Decimal) => value.compareTo(Decimal.zero),
  },
};

export const numberTypes: readonly TypeDefinition[] = [
  ...integers.map(integerType),
  floatingType("Double", "double", Number.MAX_VALUE, Number.MIN_VALUE),
  floatingType("Single", "float", 3.4028234663852886e38, 2 ** -149),
  decimalType,
  mathType,
  {
    name: "System.Boolean",
    kind: "struct",
    zero: false,
    supertypes: valueInterfaces("bool"),
    members: {
      ...constants("string", { TrueString: "True", FalseString: "False" }),
      ...optional("string ToString", [], ["IFormatProvider"], (self: boolean) => (self ? "True" : "False")),
      "static bool Parse(string!)": converterTo("bool", "string"),
      "static bool TryParse(string, out bool)": (text: string | null, result: Ref<boolean>) =>
        tryInto(result, false, tryParseBoolean(text)),
    },
  },
  enumOf("System.MidpointRounding", "ToEven AwayFromZero"),
  { name: "System.Globalization.NumberStyles", values: numberStyles, isFlags: true },
];
