export const functoidNamespace = "urn:waybill:functoids";
export const standInNamespace = "urn:waybill:stand-ins";
/** A custom functoid is called by this, followed by the id of its kind. */
export const customFunctoidPrefix = "functoid-";
export const lookupId = "524";

/** What the compiler does with a functoid. A `function` only computes a value from its inputs. */
type Role =
  | "function"
  | "assert"
  | "column"
  | "count"
  | "cumulative"
  | "custom"
  | "existence"
  | "flattening"
  | "index"
  | "is-nil"
  | "iteration"
  | "lookup"
  | "looping"
  | "mapping"
  | "mass-copy"
  | "nil"
  | "script"
  | "table"
  | "xpath";

export interface FunctoidType {
  /** As the Mapper's toolbox has it. */
  readonly name: string;
  readonly role: Role;
  /** The fewest and the most. */
  readonly inputs: readonly [number, number];
  /** Its function in the library. */
  readonly call?: string;
  /** Linked to a target node, it is the condition for making the node. */
  readonly isLogical?: boolean;
  /** The XPath that does the same, if all of its inputs are booleans already. */
  readonly ofBooleans?: (inputs: readonly string[]) => string;
  /** Its first input must be a source node. */
  readonly takesNode?: boolean;
}

const many = 100;

function computes(name: string, call: string, least: number, most = least): FunctoidType {
  return { name, role: "function", call, inputs: [least, most] };
}

function tests(name: string, call: string, least: number, most = least): FunctoidType {
  return { ...computes(name, call, least, most), isLogical: true };
}

function gathers(name: string, call: string): FunctoidType {
  return { name, role: "cumulative", call, inputs: [1, 2] };
}

/** BizTalk's standard functoids, by the id that a `.btm` gives their kind. */
export const functoidTypes: ReadonlyMap<string, FunctoidType> = new Map(
  Object.entries<FunctoidType>({
    101: computes("String Find", "StringFind", 2),
    102: computes("String Left", "StringLeft", 2),
    103: computes("Lowercase", "StringLowerCase", 1),
    104: computes("String Right", "StringRight", 2),
    105: computes("Size", "StringSize", 1),
    106: computes("String Extract", "StringSubstring", 3),
    107: computes("String Concatenate", "StringConcat", 1, many),
    108: computes("String Left Trim", "StringTrimLeft", 1),
    109: computes("String Right Trim", "StringTrimRight", 1),
    110: computes("Uppercase", "StringUpperCase", 1),
    111: computes("Absolute Value", "MathAbs", 1),
    112: computes("Integer", "MathInt", 1),
    113: computes("Maximum Value", "MathMax", 1, many),
    114: computes("Minimum Value", "MathMin", 1, many),
    115: computes("Modulo", "MathMod", 2),
    116: computes("Round", "MathRound", 1, 2),
    117: computes("Square Root", "MathSqrt", 1),
    118: computes("Addition", "MathAdd", 1, many),
    119: computes("Subtraction", "MathSubtract", 1, many),
    120: computes("Multiplication", "MathMultiply", 1, many),
    121: computes("Division", "MathDivide", 2),
    122: computes("Add Days", "DateAddDays", 2),
    123: computes("Date", "DateCurrentDate", 0),
    124: computes("Time", "DateCurrentTime", 0),
    125: computes("Date and Time", "DateCurrentDateTime", 0),
    126: computes("Character to ASCII", "ConvertAsc", 1),
    127: computes("ASCII to Character", "ConvertChr", 1),
    128: computes("Hexadecimal", "ConvertHex", 1),
    129: computes("Octal", "ConvertOct", 1),
    130: computes("Arc Tangent", "SciArcTan", 1),
    131: computes("Cosine", "SciCos", 1),
    132: computes("Sine", "SciSin", 1),
    133: computes("Tangent", "SciTan", 1),
    134: computes("Natural Exponential Function", "SciExp", 1),
    135: computes("Natural Logarithm", "SciLog", 1),
    136: computes("10^n", "SciExp10", 1),
    137: computes("Common Logarithm", "SciLog10", 1),
    138: computes("X^Y", "SciPow", 2),
    139: computes("Base-Specified Logarithm", "SciLogn", 2),
    260: { name: "Scripting", role: "script", inputs: [0, many] },
    311: tests("Greater Than", "LogicalGt", 2),
    312: tests("Greater Than or Equal To", "LogicalGte", 2),
    313: tests("Less Than", "LogicalLt", 2),
    314: tests("Less Than or Equal To", "LogicalLte", 2),
    315: tests("Equal", "LogicalEq", 2),
    316: tests("Not Equal", "LogicalNe", 2),
    317: tests("Logical String", "LogicalIsString", 1),
    318: tests("Logical Date", "LogicalIsDate", 1),
    319: tests("Logical Numeric", "LogicalIsNumeric", 1),
    320: { ...tests("Logical OR", "LogicalOr", 1, many), ofBooleans: (inputs) => `(${inputs.join(" or ")})` },
    321: { ...tests("Logical AND", "LogicalAnd", 1, many), ofBooleans: (inputs) => `(${inputs.join(" and ")})` },
    322: { name: "Record Count", role: "count", inputs: [1, 1], takesNode: true },
    323: { name: "Index", role: "index", inputs: [2, many], takesNode: true },
    324: gathers("Cumulative Sum", "CumulativeSum"),
    325: gathers("Cumulative Average", "CumulativeAvg"),
    326: gathers("Cumulative Minimum", "CumulativeMin"),
    327: gathers("Cumulative Maximum", "CumulativeMax"),
    328: gathers("Cumulative Concatenate", "CumulativeConcat"),
    374: { name: "Value Mapping (Flattening)", role: "flattening", inputs: [2, 2] },
    375: { name: "Value Mapping", role: "mapping", inputs: [2, 2] },
    376: { name: "Nil Value", role: "nil", inputs: [0, 1] },
    424: { name: "Looping", role: "looping", inputs: [1, many] },
    474: { name: "Iteration", role: "iteration", inputs: [1, 1] },
    [lookupId]: { name: "Database Lookup", role: "lookup", call: "DatabaseLookup", inputs: [4, 4] },
    574: computes("Value Extractor", "DatabaseValue", 2),
    575: computes("Error Return", "DatabaseError", 1),
    701: { name: "Logical Existence", role: "existence", inputs: [1, 1], isLogical: true },
    702: { name: "XPath", role: "xpath", inputs: [1, 2] },
    703: { name: "Table Looping", role: "table", inputs: [2, Infinity] },
    704: { name: "Table Extractor", role: "column", inputs: [2, 2] },
    705: { ...tests("Logical NOT", "LogicalNot", 1), ofBooleans: ([input]) => `not(${input})` },
    706: { name: "IsNil", role: "is-nil", inputs: [1, 1], isLogical: true, takesNode: true },
    707: { name: "Assert", role: "assert", call: "Assert", inputs: [3, 3] },
    802: { name: "Mass Copy", role: "mass-copy", inputs: [1, 2], takesNode: true },
  }),
);
