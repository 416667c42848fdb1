import { dayMs, WaybillError } from "../../base/index.ts";
import type { Facets, SimpleType } from "../model.ts";
import type { Random } from "./random.ts";
import { SamplePattern } from "./sample-pattern.ts";

const mostTries = 300;
const longestValue = 1_000_000;

/** Which part of `2024-05-17T08:30:00` each type takes, and what goes before it. */
const dateParts: Readonly<Record<string, readonly [prefix: string, start: number, end: number]>> = {
  dateTime: ["", 0, 19],
  date: ["", 0, 10],
  time: ["", 11, 19],
  gYearMonth: ["", 0, 7],
  gYear: ["", 0, 4],
  gMonthDay: ["--", 5, 10],
  gMonth: ["--", 5, 7],
  gDay: ["---", 8, 10],
};

/** Many schemas make every field a string. A value that suits the name lets a map that parses it run. */
const namedLike: readonly (readonly [RegExp, string])[] = [
  [/date.?time|timestamp/i, "dateTime"],
  [/(?<![Uu]p|[Vv]ali|[Cc]andi|[Mm]an)date|Date|DATE|birth|^dob$/, "date"],
  [/time$/i, "time"],
  [/price|amount|total|cost|salary|weight|balance/i, "decimal"],
  [/quantity|qty|count$|number|^age$|year|id$/i, "integer"],
];

/** Makes values that honour a type's facets. */
export class SampleValues {
  readonly #random: Random;
  readonly #patterns = new Map<string, SamplePattern | undefined>();
  #serial: number;
  #ids = 0;

  constructor(random: Random) {
    this.#random = random;
    this.#serial = random.between(1, 50);
  }

  of(type: SimpleType, name: string, longest = Infinity): string {
    const facets = { ...type.facets, maxLength: Math.min(type.facets.maxLength ?? Infinity, longest) };
    const patterns = (facets.patterns ?? []).flatMap((pattern) => this.#pattern(pattern) ?? []);
    const { minLength = 0, maxLength, enumeration } = facets;
    if (minLength > longestValue) {
      const message = `A value of "${name}" would be too long, at ${minLength}.`;
      throw new WaybillError("schema.endless", { message, hint: "Lower its length or minLength." });
    }
    const measured = type.itemType === undefined && !type.primitive.endsWith("Binary");
    const fits = (value: string): boolean =>
      (!measured || (value.length >= minLength && value.length <= maxLength)) &&
      patterns.every((pattern) => pattern.matches(value));
    if (enumeration) {
      const allowed = enumeration.filter(fits);
      return this.#random.pick(allowed.length > 0 ? allowed : enumeration);
    }
    const plain = this.#plain(type, facets, name);
    const variants = Object.hasOwn(dateParts, type.primitive)
      ? [plain, `${plain}Z`, `${plain}+01:00`, `${plain}.000Z`, `${plain}.000+01:00`, `${plain}.000`]
      : [plain];
    const fitting = variants.find(fits);
    if (fitting !== undefined) return fitting;
    for (let tries = 0; tries < mostTries && patterns.length > 0; tries++) {
      const repeats = this.#random.between(1, Math.max(6, minLength));
      const value = tries % 4 === 3 ? this.#plain(type, facets, name) : this.#random.pick(patterns).generate(repeats);
      const tidy = value !== "" && value === value.trim().replace(/\s+/g, " ");
      if (fits(value) && isOfType(value, type) && (tidy || tries > mostTries / 2)) return value;
    }
    return plain;
  }

  #pattern(source: string): SamplePattern | undefined {
    if (!this.#patterns.has(source)) this.#patterns.set(source, SamplePattern.of(source, this.#random));
    return this.#patterns.get(source);
  }

  #plain({ itemType, memberTypes, primitive, builtIn }: SimpleType, facets: Facets, name: string): string {
    const random = this.#random;
    const { minLength = 0, maxLength = Infinity } = facets;
    const size = (usual: number): number => Math.min(Math.max(usual, minLength), maxLength);
    if (itemType) return Array.from({ length: size(2) }, () => this.of(itemType, name).replaceAll(" ", "")).join(" ");
    if (memberTypes?.length) return this.of(random.pick(memberTypes), name);
    if (Object.hasOwn(dateParts, primitive)) return this.#date(primitive, facets);
    switch (primitive) {
      case "boolean":
        return random.pick(
          maxLength < 5 || facets.patterns?.some((pattern) => !pattern.includes("true"))
            ? ["0", "1"]
            : ["true", "false"],
        );
      case "decimal":
      case "float":
      case "double":
        return this.#number(facets);
      case "duration":
        return facets.minInclusive ?? facets.maxInclusive ?? `P${random.between(1, 28)}D`;
      case "hexBinary":
      case "base64Binary":
        return Buffer.from(Array.from({ length: size(6) }, () => random.between(0x61, 0x7a))).toString(
          primitive === "hexBinary" ? "hex" : "base64",
        );
      case "anyURI":
        return this.#word(`urn:example:${name}`, facets);
    }
    if (builtIn === "language") return random.pick(["en", "de", "sv", "pt"]);
    if (builtIn === "ID") return `id${++this.#ids}`;
    if (builtIn.startsWith("IDREF")) return `id${random.between(1, Math.max(1, this.#ids))}`;
    const like = builtIn === "string" ? namedLike.find(([form]) => form.test(name))?.[1] : undefined;
    const suited =
      like === "decimal" || like === "integer"
        ? this.#number({ fractionDigits: like === "decimal" ? 2 : 0 })
        : like && this.#date(like, {});
    return suited && suited.length === size(suited.length) ? suited : this.#word(name, facets);
  }

  #word(name: string, { minLength = 0, maxLength = Infinity }: Facets): string {
    const serial = String(this.#serial++);
    const stem = name.slice(0, Math.max(1, maxLength - serial.length));
    return (stem + serial).slice(0, maxLength).padEnd(Math.min(minLength, maxLength), "x");
  }

  /** Small and positive, where the facets allow. */
  #number(facets: Facets): string {
    const { totalDigits = Infinity, maxLength = Infinity } = facets;
    const bound = (written: string | undefined, otherwise: number): number =>
      Number.isNaN(Number(written)) ? otherwise : Number(written);
    const [from, to] = [
      bound(facets.minExclusive ?? facets.minInclusive, 0),
      bound(facets.maxExclusive ?? facets.maxInclusive, Infinity),
    ];
    const wholeDigits = String(Math.trunc(Math.max(from, to < 0 ? -to : 0, 0))).length;
    const wanted = to - from < 0.1 ? 6 : 2;
    const decimals = Math.max(
      0,
      Math.min(facets.fractionDigits ?? wanted, wanted, totalDigits - wholeDigits, maxLength - wholeDigits - 1),
    );
    const scale = 10 ** decimals;
    const largest = 10 ** Math.min(totalDigits, decimals > 0 ? maxLength - 1 : maxLength) - 1;
    const least = Math.max(
      Math.ceil(bound(facets.minInclusive, -Infinity) * scale),
      Math.floor(bound(facets.minExclusive, -Infinity) * scale) + 1,
      -largest,
    );
    const most = Math.min(
      Math.floor(bound(facets.maxInclusive, Infinity) * scale),
      Math.ceil(bound(facets.maxExclusive, Infinity) * scale) - 1,
      largest,
    );
    const start = Math.max(least, most < 1 ? most - 99 * scale : 1);
    // Facets that are no numbers, or that no number can meet.
    if (!Number.isFinite(start)) return facets.minInclusive ?? "0";
    if (!Number.isSafeInteger(start))
      return (start > 0 ? facets.minInclusive : facets.maxInclusive) ?? String(BigInt(Math.trunc(start)) * 2n);
    // Counting keeps whole numbers apart, as keys need.
    const step = decimals === 0 ? this.#serial++ : this.#random.between(0, 500 * scale);
    return ((start + (step % (most - start + 1))) / scale).toFixed(decimals);
  }

  #date(primitive: string, { minInclusive, minExclusive, maxInclusive, maxExclusive }: Facets): string {
    const [prefix, start, end] = dateParts[primitive]!;
    const template = "2024-01-01T00:00:00";
    const timeOf = (written: string | undefined): number | undefined =>
      written === undefined
        ? undefined
        : Date.parse(
            `${template.slice(0, start)}${written.slice(prefix.length, prefix.length + end - start)}${template.slice(end)}Z`,
          );
    const [earliest, latest] = [timeOf(minExclusive ?? minInclusive), timeOf(maxExclusive ?? maxInclusive)];
    const usual = Date.parse(`${template}Z`);
    const span = (start > 10 ? 1 : primitive === "gYear" ? 2_000 : 365) * dayMs - 1_000;
    const from = earliest ?? (start > 0 ? usual : Math.min(usual, (latest ?? Infinity) - span));
    const to = Math.min(
      latest ?? Infinity,
      Math.max(from, start > 0 ? 0 : usual) + span,
      start > 0 ? usual + span : Infinity,
    );
    const time = from + (to - from) * (0.25 + this.#random.fraction() / 2);
    return prefix + (new Date(time).toJSON() ?? template).slice(start, end);
  }
}

/** Whether text that a pattern made is also a value of the type. */
function isOfType(value: string, { primitive, facets }: SimpleType): boolean {
  if (primitive === "date" || primitive === "dateTime")
    return Boolean(new Date(value.slice(0, 10)).toJSON()?.startsWith(value.slice(0, 10)));
  if (primitive !== "decimal") return true;
  const [, whole, fraction = ""] = /^[+-]?(\d+)(?:\.(\d+))?$/.exec(value) ?? [];
  const { totalDigits = Infinity, fractionDigits = Infinity } = facets;
  const number = Number(value);
  const outside =
    number < Number(facets.minInclusive) ||
    number <= Number(facets.minExclusive) ||
    number > Number(facets.maxInclusive) ||
    number >= Number(facets.maxExclusive);
  return (
    whole !== undefined &&
    !outside &&
    fraction.length <= fractionDigits &&
    whole.length + fraction.length <= totalDigits
  );
}
