import type { Item } from "../../api.ts";
import { formatDuration, formatNumber, formatTime } from "../../ui/format.ts";

type Column = Pick<Item<"GET /bam/views">["columns"][number], "type" | "unit">;

const unitMs: Readonly<Record<string, number>> = { second: 1_000, minute: 60_000, hour: 3_600_000, day: 86_400_000 };

function numberFormat(least: number, most: number): Intl.NumberFormat {
  return new Intl.NumberFormat("en", { minimumFractionDigits: least, maximumFractionDigits: most });
}

const [figure, money, exactFigure, exactMoney] = [
  numberFormat(0, 2),
  numberFormat(2, 2),
  numberFormat(0, 20),
  numberFormat(2, 20),
];

/** What was reported is shown with every digit. A whole number has no separators, as it is often a key. */
export function formatItem(value: string | number, column: Column | undefined): string {
  if (column?.type === "milestone") return formatTime(value);
  if (typeof value === "string" || column?.type === "integer") return String(value);
  return column?.unit ? formatFigure(value, column) : exactMoney.format(value);
}

/** What was computed is rounded: to two decimals or, below 1, to four digits. A duration keeps one decimal. */
export function formatFigure(value: number, column: Column | undefined): string {
  if (column?.unit)
    return `${value < 0 ? "-" : ""}${formatDuration(Math.abs(value) * unitMs[column.unit]!, formatNumber)}`;
  const hasCents = column?.type === "decimal";
  if (Math.abs(value) >= 1) return (hasCents ? money : figure).format(value);
  return (hasCents ? exactMoney : exactFigure).format(Number(value.toPrecision(4)));
}
