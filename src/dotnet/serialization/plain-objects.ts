import { dayMs } from "../../base/index.ts";
import { Decimal } from "../runtime/decimal.ts";
import { TimeSpan } from "../runtime/time-span.ts";
import type { Cell, SavedObjects } from "./saved-objects.ts";

const ticksPerMs = 10_000;
const yearOne = Date.parse("0001-01-01T00:00:00Z");

const decoded = (text: unknown): Buffer => Buffer.from(text as string, "base64");

/** The kinds that read best as one value, from their heads. */
const scalars: Readonly<Record<string, (head: unknown[]) => unknown>> = {
  decimal: ([units, scale]) => new Decimal(BigInt(units as string), scale as number).toString(),
  date: ([days, ticks]) =>
    new Date(yearOne + Number(days) * dayMs + Number(ticks) / ticksPerMs).toISOString().slice(0, -1),
  offset: ([clock, minutes]) => ({ clock, offsetMinutes: minutes }),
  span: ([ticks]) => new TimeSpan(BigInt(ticks as string)).toString(),
  guid: ([digits]) => (digits as string).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"),
  boxed: ([, value]) => value,
  xml: ([bytes]) => decoded(bytes).toString(),
  builder: ([text]) => text,
  bytes: ([bytes]) => `(${decoded(bytes).length} bytes)`,
  exception: ([type, message]) => ({ type, message }),
};

/** Saved objects as plain data for people to read. It needs none of their classes, and may hold cycles. */
export function plainObjects(saved: unknown): unknown[] {
  const { values, rows } = saved as SavedObjects;
  const made = new Map<number, unknown>();
  // Filled in later, so that a long chain needs no deep recursion.
  const unfilled: (() => void)[] = [];

  function plain(cell: Cell): unknown {
    if (!Array.isArray(cell)) return cell;
    if (cell.length !== 1) return cell[1];
    const [place] = cell;
    if (!made.has(place)) made.set(place, make(rows[place]!));
    return made.get(place);
  }

  function make({ kind, head = [], body, fields }: SavedObjects["rows"][number]): unknown {
    if (scalars[kind]) return scalars[kind](head.map(plain));
    const isKeyed = kind === "table" || kind === "record";
    if (body && !isKeyed) {
      const items: unknown[] = [];
      unfilled.push(() => body.forEach((item) => items.push(plain(item))));
      return items;
    }
    if (!body && !fields) return `(${kind})`;
    const object = Object.create(null) as Record<string, unknown>;
    unfilled.push(() => {
      for (const [name, value] of Object.entries(fields ?? {})) object[name] = plain(value);
      for (let at = 0; body && at < body.length; at += 2) {
        const key = plain(body[at]!);
        object[typeof key === "object" ? `(entry ${at / 2})` : String(key as string)] = plain(body[at + 1]!);
      }
    });
    return object;
  }

  const result = values.map(plain);
  for (const fill of unfilled) fill();
  return result;
}
