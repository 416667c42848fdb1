// Made when first needed, as each takes milliseconds.
const collators: Partial<Record<"variant" | "accent", Intl.Collator>> = {};

/** Windows' word sort, in which hyphens and apostrophes count only between texts that are otherwise equal. */
export function compareText(a: string, b: string, ignoresCase: boolean): number {
  if (a === b) return 0;
  const sensitivity = ignoresCase ? "accent" : "variant";
  const collator = (collators[sensitivity] ??= new Intl.Collator("en", { sensitivity }));
  const [plainA, plainB] = [a.replace(/['-]/g, ""), b.replace(/['-]/g, "")];
  return (
    collator.compare(plainA, plainB) ||
    Math.sign(a.length - plainA.length - (b.length - plainB.length)) ||
    collator.compare(a, b)
  );
}

function compareOrdinal(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a[index] === b[index]) index++;
  return index < a.length && index < b.length ? a.charCodeAt(index) - b.charCodeAt(index) : a.length - b.length;
}

/** .NET maps one character to one, so ß stays as it is. */
export function toUpper(text: string): string {
  const upper = text.toUpperCase();
  return upper.length === text.length
    ? upper
    : text.replace(/[^]/g, (letter) => (letter.toUpperCase().length === 1 ? letter.toUpperCase() : letter));
}

export function toLower(text: string): string {
  return /[Σİ]/.test(text) ? text.replace(/[^]/g, (letter) => letter.toLowerCase()[0]!) : text.toLowerCase();
}

export const comparisonNames =
  "CurrentCulture CurrentCultureIgnoreCase InvariantCulture InvariantCultureIgnoreCase Ordinal OrdinalIgnoreCase";

/** The text as a `StringComparison` matches it. The odd ones ignore case. */
export function folded(text: string, comparison: number): string {
  return comparison % 2 === 1 ? toUpper(text) : text;
}

export function compareBy(a: string | null, b: string | null, comparison: number): number {
  if (a === null || b === null) return Number(a !== null) - Number(b !== null);
  return comparison >= 4
    ? compareOrdinal(folded(a, comparison), folded(b, comparison))
    : compareText(a, b, comparison % 2 === 1);
}
