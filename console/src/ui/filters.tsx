import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { Search } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { formatNumber } from "./format.ts";

/** The query of the address. A view keeps its state there, so that it has a link. */
export type Filters = Readonly<Partial<Record<string, string>>>;

/** Gives the filters, and a function that changes some and keeps the rest. An empty one is dropped. */
export function useFilters(): [Filters, (change: Filters) => void] {
  const navigate = useNavigate();
  const filters: Filters = useSearch({ strict: false });
  return [
    filters,
    (change) => void navigate({ to: ".", search: (old: Filters) => ({ ...old, ...change }), replace: true }),
  ];
}

export function FilterBar({ children }: { children: ReactNode }): ReactNode {
  return <div className="filter-bar">{children}</div>;
}

const typingPauseMs = 150;

export function TextFilter({ name, label }: { name: string; label: string }): ReactNode {
  const [{ [name]: value = "" }, setFilters] = useFilters();
  const input = useRef<HTMLInputElement>(null);
  const pause = useRef<number>(undefined);
  useEffect(() => {
    if (input.current !== document.activeElement) input.current!.value = value;
  }, [value]);
  useEffect(() => () => clearTimeout(pause.current), []);
  return (
    <label className="text-filter">
      <Search />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        onChange={({ target }) => {
          clearTimeout(pause.current);
          pause.current = window.setTimeout(() => setFilters({ [name]: target.value.trim() }), typingPauseMs);
        }}
      />
    </label>
  );
}

/** Whether any of the texts holds what was typed, in any letter case. */
export function matches(typed: string | undefined, ...texts: (string | null | undefined)[]): boolean {
  return !typed || texts.some((text) => text?.toLowerCase().includes(typed.toLowerCase()));
}

type Option = string | readonly [value: string, title: string];

/** `label` stands for no choice, as in "Any status". */
export function SelectFilter(props: { name: string; label: string; options: readonly Option[] }): ReactNode {
  const { name, label, options } = props;
  const [{ [name]: chosen = "" }, setFilters] = useFilters();
  const titles = new Map<string, string>([
    ["", label],
    ...options.map((one) => (typeof one === "string" ? ([one, one] as const) : one)),
  ]);
  if (!titles.has(chosen)) titles.set(chosen, chosen);
  return (
    <select aria-label={label} value={chosen} onChange={({ target }) => setFilters({ [name]: target.value })}>
      {[...titles].map(([value, title]) => (
        <option key={value} value={value}>
          {title}
        </option>
      ))}
    </select>
  );
}

export interface Tab {
  /** The first tab has none. */
  readonly id?: string;
  readonly title: string;
  readonly count?: number;
}

/** The chosen tab is the filter `tab`. Choosing another drops the other filters, but for those in `keep`. */
export function Tabs({ tabs, keep }: { tabs: readonly Tab[]; keep?: Filters }): ReactNode {
  const [{ tab }] = useFilters();
  return (
    <nav className="tabs" aria-label="Views">
      {tabs.map(({ id, title, count }) => (
        <Link key={title} to="." search={{ ...keep, tab: id }} data-chosen={id === tab}>
          {title}
          {count !== undefined && <span className="faint">{formatNumber(count)}</span>}
        </Link>
      ))}
    </nav>
  );
}
