import { formatDouble, parseDouble, roundToEven } from "../../dotnet/index.ts";
import { textToNumber } from "../../xml/index.ts";

const firstLetter = "A".charCodeAt(0);

/** A functoid's input as a number, or undefined if it is not one. */
export function numberOf(text: string): number | undefined {
  // Most comparisons are of words, and only "Infinity" and "NaN" start with a letter and are numbers.
  if (text === "" || (text.charCodeAt(0) >= firstLetter && !text.startsWith("Infinity") && !text.startsWith("NaN")))
    return undefined;
  const plain = textToNumber(text);
  return Number.isFinite(plain) ? plain : parseDouble(text);
}

/** As C# casts a double to an int: the fraction is dropped, and what does not fit becomes the least int. */
export function integerOf(text: string): number | undefined {
  const number = numberOf(text);
  return number === undefined ? undefined : Math.abs(number) < 2 ** 31 ? number | 0 : -(2 ** 31);
}

type TextFunction = (...inputs: string[]) => string;

/** Any input that is not a number, like any result outside the function's domain, gives empty text. */
function numeric(compute: (first: number, second: number) => number | undefined): TextFunction {
  return (first: string, second = "0") => {
    const x = numberOf(first);
    const y = numberOf(second);
    const result = x === undefined || y === undefined ? undefined : compute(x, y);
    return result === undefined || !Number.isFinite(result) ? "" : formatDouble(result);
  };
}

function folding(combine: (soFar: number, next: number) => number): TextFunction {
  return (...inputs) => {
    let result = 0;
    for (let index = 0; index < inputs.length; index++) {
      const number = numberOf(inputs[index]!);
      if (number === undefined) return "";
      result = index === 0 ? number : combine(result, number);
    }
    return formatDouble(result);
  };
}

const mostPlaces = 15;

function round(value: number, places: number): number | undefined {
  const count = Math.trunc(places);
  if (count < 0 || count > mostPlaces) return undefined;
  return Math.abs(value) < 1e16 ? roundToEven(value * 10 ** count) / 10 ** count : value;
}

function inRadix(radix: number): TextFunction {
  return (text) => {
    const integer = integerOf(text);
    return integer === undefined ? "" : (integer >>> 0).toString(radix).toUpperCase();
  };
}

export const foldingFunctions = {
  MathAdd: folding((x, y) => x + y),
  MathSubtract: folding((x, y) => x - y),
  MathMultiply: folding((x, y) => x * y),
  MathMax: folding(Math.max),
  MathMin: folding(Math.min),
};

export const unaryFunctions = {
  MathAbs: numeric(Math.abs),
  MathInt: numeric((x) => (Math.floor(x) === (Math.floor(x) | 0) ? Math.floor(x) : undefined)),
  MathSqrt: numeric(Math.sqrt),
  SciArcTan: numeric(Math.atan),
  SciCos: numeric(Math.cos),
  SciSin: numeric(Math.sin),
  SciTan: numeric(Math.tan),
  SciExp: numeric(Math.exp),
  SciExp10: numeric((x) => 10 ** x),
  SciLog: numeric(Math.log),
  SciLog10: numeric(Math.log10),
  ConvertHex: inRadix(16),
  ConvertOct: inRadix(8),
};

export const binaryFunctions = {
  MathDivide: numeric((x, y) => x / y),
  MathMod: numeric((x, y) => x % y),
  SciPow: numeric((x, y) => x ** y),
  SciLogn: numeric((x, base) => (base > 0 ? Math.log(x) / Math.log(base) : undefined)),
};

export const roundNumber = numeric(round);
