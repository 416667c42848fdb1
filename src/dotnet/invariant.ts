import type { Clock } from "../base/index.ts";
import { invariantCulture } from "./runtime/culture.ts";
import { dateStyles, toDateTime } from "./runtime/date-fields.ts";
import { readDate } from "./runtime/date-parse.ts";
import { DateTime } from "./runtime/date-time.ts";
import { formatFloating } from "./runtime/number-format.ts";
import { numberParser } from "./runtime/number-parse.ts";

// What .NET does in the invariant culture, for TypeScript that must give the same results without compiling any C#.

export { isWhiteSpace } from "./library/characters.ts";
export { toLower, toUpper } from "./runtime/collation.ts";
export { DateTime };
export { roundToEven } from "./runtime/integers.ts";

const doubles = numberParser("double");

/** As `Double.TryParse`. */
export function parseDouble(text: string): number | undefined {
  const parsed = doubles.tryParse(text, doubles.styles, invariantCulture.NumberFormat);
  return typeof parsed === "number" ? parsed : undefined;
}

/** As `Double.ToString`, to 15 significant digits. */
export function formatDouble(value: number): string {
  return formatFloating(value, false, null, invariantCulture.NumberFormat);
}

/** As `DateTime.TryParse`. */
export function parseDate(text: string, clock: Clock): DateTime | undefined {
  return toDateTime(readDate(text, invariantCulture.DateTimeFormat), dateStyles.None, clock);
}
