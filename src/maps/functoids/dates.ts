import type { Clock } from "../../base/index.ts";
import { DateTime, parseDate } from "../../dotnet/index.ts";
import { integerOf } from "./numbers.ts";

function digits(number: number, count = 2): string {
  return String(number).padStart(count, "0");
}

function dateText({ year, month, day }: DateTime): string {
  return `${digits(year, 4)}-${digits(month)}-${digits(day)}`;
}

/** `YYYY-MM-DDThh:mm:ss`, in the server's time zone. */
export function now(clock: Clock): string {
  const local = DateTime.fromEpoch(clock.now()).toLocal();
  return `${dateText(local)}T${digits(local.hour)}:${digits(local.minute)}:${digits(local.second)}`;
}

export function addDays(clock: Clock, text: string, days: string): string {
  const date = parseDate(text, clock);
  const count = integerOf(days);
  if (date === undefined || count === undefined) return "";
  const day = date.days + count;
  return day >= 0 && day <= DateTime.max.days ? dateText(new DateTime(day, 0, date.kind)) : "";
}
