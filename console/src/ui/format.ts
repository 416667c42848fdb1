const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const fractional = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** With one decimal while that still says something. */
export function formatNumber(value: number): string {
  return (Math.abs(value) < 100 ? fractional : whole).format(value);
}

export function formatCompact(value: number): string {
  return compact.format(value);
}

/** `1 message`, `4,000 messages`. */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${whole.format(count)} ${count === 1 ? one : many}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${formatNumber(bytes / 1024 ** power)} ${["B", "KB", "MB", "GB", "TB"][power]}`;
}

const units = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1_000],
] as const;

/** In the largest unit of which it has two, as `1 d` would say too little of 47 hours. */
export function formatDuration(ms: number, round: (count: number) => number | string = Math.floor): string {
  const [unit, size] = units.find(([, least]) => ms >= 2 * least) ?? ["ms", 1];
  return `${round(ms / size)} ${unit}`;
}

/** `2027-01-31 14:05:09`, in the browser's time zone. */
export function formatTime(at: string | number): string {
  return new Date(at).toLocaleString("sv");
}

export function formatClock(at: string | number): string {
  return formatTime(at).slice(11);
}

/** A property, or another value of unknown type. */
export function formatValue(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
