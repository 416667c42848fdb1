import "./search.css";
import { useMemo, type ReactNode } from "react";
import { SelectFilter, useFilters } from "../../ui/index.ts";
import { typeName } from "../message/links.tsx";

const hourMs = 3_600_000;
const periods = new Map([
  ["15m", ["Last 15 minutes", hourMs / 4]],
  ["1h", ["Last hour", hourMs]],
  ["24h", ["Last 24 hours", 24 * hourMs]],
  ["7d", ["Last 7 days", 7 * 24 * hourMs]],
] as [string, [title: string, ms: number]][]);

/** The times that `PeriodFilter` stands for. */
export function usePeriod(): { from: string | undefined; to: string | undefined } {
  const [{ period = "", from, to }] = useFilters();
  return useMemo(() => {
    const [, agoMs] = periods.get(period) ?? [];
    const exact = (time: string | number | undefined): string | undefined =>
      time === undefined ? undefined : (new Date(time).toJSON() ?? undefined);
    if (period === "between") return { from: exact(from), to: exact(to) };
    return { from: exact(agoMs && Date.now() - agoMs), to: undefined };
  }, [period, from, to]);
}

export function PeriodFilter(): ReactNode {
  const [filters, setFilters] = useFilters();
  const options = [...periods].map(([value, [title]]) => [value, title] as const);
  const bound = (name: string, label: string): ReactNode => (
    <input
      type="datetime-local"
      aria-label={label}
      defaultValue={filters[name]}
      onChange={({ target }) => setFilters({ [name]: target.value })}
    />
  );
  return (
    <>
      <SelectFilter name="period" label="Any time" options={[...options, ["between", "Between…"]]} />
      {filters.period === "between" && (
        <span className="side-by-side">
          {bound("from", "From")} and {bound("to", "To")}
        </span>
      )}
    </>
  );
}

/** What a message can be found by, with what it was found by first. */
export function Keys({ of }: { of: readonly { name: string; value: string; isMatch?: boolean }[] }): ReactNode {
  return (
    <span className="message-keys" title={of.map(({ name, value }) => `${typeName(name)}: ${value}`).join("\n")}>
      {of
        .toSorted((a, b) => Number(b.isMatch ?? false) - Number(a.isMatch ?? false))
        .map(({ name, value, isMatch }) => (
          <span key={name}>
            <span className="faint">{typeName(name)}</span> {isMatch ? <mark>{value}</mark> : value}{" "}
          </span>
        ))}
    </span>
  );
}
