import fc from "fast-check";

const pick = <T>(...values: T[]) => fc.constantFrom(...values);
const words = (text: string) => pick(...text.split(" "));
const joined = (...parts: (fc.Arbitrary<unknown> | string)[]) =>
  fc
    .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
    .map((texts) => texts.join(""));
const some = (part: fc.Arbitrary<string>, maxLength: number) =>
  fc.array(part, { minLength: 1, maxLength }).map((texts) => texts.join(""));
const quoted = (text: fc.Arbitrary<string>) => text.map((each) => JSON.stringify(each));
const digits = (most: number) => some(words("0 0 1 2 3 4 5 5 6 7 8 9 9 9"), most);
const sign = pick("", "", "-");
const between = (min: number, max: number) => fc.integer({ min, max });

const int = fc.oneof(between(-9, 99), fc.integer()).map(String);
const long = joined(sign, digits(18), "L");
const decimal = fc.oneof(
  joined(sign, digits(6), ".", digits(6), "m"),
  joined(sign, digits(14), ".", digits(14), "m"),
  joined(digits(3), "m"),
);
const double = fc.oneof(
  joined(sign, digits(6), ".", digits(6)),
  joined(sign, digits(3), ".", digits(17), "e", between(-20, 20)),
);
const float = joined(sign, digits(4), ".", digits(4), "f");
const small = fc.oneof(
  joined("(byte)", between(0, 255)),
  joined("(short)(", between(-999, 999), ")"),
  joined(fc.nat(), "u"),
  words("'a' '0'"),
);
const variable = (literal: fc.Arbitrary<string>) => joined("V(", literal, ")");

/** Operators are left without parentheses, so that their precedence is tested too. */
function arithmetic(operand: fc.Arbitrary<string>, operators: string, casts: string) {
  const term = fc.oneof(
    variable(operand),
    joined("(", words(casts), ")", variable(operand)),
    joined("-", variable(operand)),
  );
  const chain = joined(term, some(joined(" ", words(operators), " ", term), 3));
  return fc.oneof(chain, joined("checked(", chain, ")"), joined("(", words(casts), ")(", chain, ")"));
}

const picture = some(pick("0", "0", "#", "#", "00", ",", ".", ".0", "%", " ", "'x'", "-", "\\#"), 7).filter(
  (text) => text.split(".").length <= 2,
);
const numberFormat = fc.oneof(
  joined(words("F N E e G C"), pick("", "0", "1", "2", "5", "12")),
  picture,
  joined(picture, ";", picture, pick("", ";z", ";0.0")),
  words("#,##0.00 0.## 0.00E+00 00.0e0 #.## 000000 #,0,, P P0"),
);
const number = fc.oneof(int, long, decimal, double, float);
const numberText = some(pick("1", "23", "0", "456", "9", ".", ",", "-", "+", " ", "e", "(", ")", "¤"), 6);

const date = joined(
  "new DateTime(",
  between(1985, 2035),
  ",",
  between(1, 12),
  ",",
  between(1, 28),
  ",",
  between(0, 23),
  ",",
  between(0, 59),
  ",",
  between(0, 59),
  ",",
  pick(0, 0, 50, 123),
  ")",
);
const dateFormat = fc.oneof(
  words("d D f F g G m o r s t T u y"),
  some(
    joined(
      words("d dd ddd dddd M MM MMM MMMM y yy yyyy h hh H HH m mm s ss f fff FFF .FF tt t zzz K 'at' \\d T"),
      pick(" ", "/", ":", "-", ", "),
    ),
    5,
  ),
);
const field = (min: number, max: number) =>
  between(min, max).chain((value) => pick(String(value), String(value).padStart(2, "0")));
const [day, month, year, monthName] = [
  field(1, 31),
  field(1, 13),
  words("1999 2020 2024 99 05 20"),
  words("Jan february MAR Sep December"),
];
const dateText = joined(
  fc.oneof(
    words("/ - .").chain((mark) =>
      fc.oneof(joined(month, mark, day, mark, year), joined(between(1990, 2030), mark, month, mark, day)),
    ),
    joined(day, pick(" ", "-", ""), monthName, pick(" ", "-", ", "), year),
    joined(monthName, " ", day, pick(", ", " "), year),
    pick(
      "20200102",
      "2020",
      "2020-03",
      "March 2020",
      "",
      "Monday, 6 January 2020",
      "Tue, 06 Jan 2020",
      "1/2/3/4",
      "n/a",
    ),
  ),
  fc.oneof(
    pick(""),
    joined(
      " ",
      field(0, 24),
      ":",
      field(0, 60),
      pick("", ":07", ":07.25"),
      pick("", "", " AM", "pm", "Z", " GMT", "+02:00", " -0530"),
    ),
  ),
);
const isoText = joined(
  "2020-",
  words("01 02 07"),
  "-",
  words("01 30"),
  pick("", "Z", "+01:00", "T10:20", "T10:20:30", "T10:20:30Z", "T23:59:59.12345678-08:00", " 10:20:30", "T24:00:00"),
);
const exactFormat = words(
  "yyyyMMdd ddMMyy yyMMdd d/M/yyyy dd.MM.yyyy yyyy-MM-ddTHH:mm:ss yyyyMMddHHmmssfff dd-MMM-yy yyyyMMddhhmm yyyy-MM-ddTHH:mm:ss.FFFK yyyy-MM-ddTHH:mmzzz yyyyMMddhhtt s o r u G D",
);

const families = [
  arithmetic(fc.oneof(int, long, small), "+ - * / % & | ^", "int long byte short uint sbyte ushort"),
  joined(variable(fc.oneof(int, long, small)), words("<< >>"), variable(int)),
  arithmetic(fc.oneof(decimal, decimal, int), "+ - * / %", "decimal decimal int long"),
  arithmetic(fc.oneof(double, double, int), "+ - * / %", "double"),
  joined(
    pick("(decimal)", "(double)", "(float)", "Convert.ToInt32", "Convert.ToInt64", "Convert.ToDecimal"),
    "(",
    variable(number),
    ")",
  ),
  joined(
    "Math.Round(",
    variable(fc.oneof(decimal, double)),
    ",",
    between(0, 6),
    pick("", ",MidpointRounding.AwayFromZero"),
    ")",
  ),
  joined(variable(number), ".ToString(", quoted(numberFormat), ", Inv)"),
  joined(variable(fc.oneof(int, long)), ".ToString(", quoted(words("D D8 X x4")), ")"),
  joined(
    words("int long double decimal"),
    ".Parse(",
    quoted(numberText),
    pick("", ", NumberStyles.Any", ", NumberStyles.Float"),
    ", Inv)",
  ),
  joined(date, ".ToString(", quoted(dateFormat), ", Inv)"),
  joined(
    date,
    words(".AddDays( .AddHours( .AddSeconds("),
    joined(sign, digits(4), ".", digits(2)),
    ").AddMonths(",
    between(-30, 30),
    ').ToString("o")',
  ),
  joined(
    "DateTime.Parse(",
    quoted(fc.oneof(dateText, dateText, isoText)),
    pick("", ', new CultureInfo("en-GB")'),
    ').ToString("o")',
  ),
  fc
    .tuple(date, exactFormat, exactFormat, fc.boolean())
    .map(
      ([value, one, other, isSame]) =>
        `DateTime.ParseExact(${value}.ToString("${one}", Inv), "${isSame ? one : other}", Inv).ToString("o")`,
    ),
  joined(
    quoted(some(words("a b ab , ,,"), 6)),
    fc.oneof(
      joined(words(".Substring( .Remove("), between(-1, 6), pick("", ",0", ",2"), ")"),
      joined(words(".IndexOf( .LastIndexOf("), words('"a" "ab" \'b\''), pick("", ",0", ",1", ",3", ",2,2"), ")"),
      joined(
        ".Split(",
        pick("new[]{','}", 'new[]{"ab",","}'),
        pick("", ",1", ",2", ",3"),
        pick(",StringSplitOptions.None", ",StringSplitOptions.RemoveEmptyEntries"),
        ")",
      ),
    ),
  ),
];

export function generatedCases(seed: number, perFamily: number): string[] {
  return families.flatMap((family) => fc.sample(family, { seed, numRuns: perFamily, unbiased: true }));
}
