import type { ReactNode } from "react";
import { Area, Bar, CartesianGrid, ComposedChart, Legend, Line, Tooltip, XAxis, YAxis } from "recharts";
import { formatCompact, formatNumber } from "./format.ts";

export interface Series {
  /** The field of each point that holds its value. */
  readonly key: string;
  readonly title: string;
  /** A token such as `var(--bad)`. Without one it takes the next of the palette. */
  readonly color?: string;
}

export interface ChartProps {
  readonly label: string;
  readonly kind: "area" | "line" | "bar";
  readonly points: readonly object[];
  /** The field of each point that stands along the bottom. */
  readonly x: string;
  readonly formatX?: (value: string) => string;
  readonly formatY?: (value: number) => string;
  readonly series: readonly Series[];
  readonly stacked?: boolean;
}

const paletteSize = 8;
const mostLabels = 8;
const axis = { axisLine: false, tickLine: false, tick: { fill: "var(--faint)", fontSize: 11 } };
const tooltip = {
  contentStyle: { background: "var(--raised)", border: "1px solid var(--line)", borderRadius: 8, fontSize: 12 },
  itemStyle: { padding: "1px 0" },
  labelStyle: { color: "var(--muted)", marginBottom: 2 },
};

export default function LoadedChart(props: ChartProps): ReactNode {
  const { label, kind, points, x, formatX = String, formatY = formatNumber, series, stacked } = props;
  // To choose labels by itself, the chart lays each of them out.
  const interval = kind === "area" ? Math.floor(points.length / mostLabels) : undefined;
  return (
    <ComposedChart
      responsive
      aria-label={label}
      data={points}
      width="100%"
      height="100%"
      margin={{ top: 8, right: 24 }}
    >
      <CartesianGrid vertical={false} stroke="var(--line-soft)" />
      <XAxis {...axis} dataKey={x} tickFormatter={formatX} minTickGap={48} interval={interval} />
      <YAxis {...axis} width={props.formatY ? "auto" : 44} tickFormatter={props.formatY ?? formatCompact} />
      <Tooltip
        {...tooltip}
        isAnimationActive={false}
        cursor={{ stroke: "var(--line-strong)" }}
        labelFormatter={(value) => formatX(value as string)}
        formatter={(value) => formatY(Number(value))}
      />
      {series.length > 1 && (
        <Legend iconType="circle" iconSize={7} itemSorter={null} labelStyle={{ color: "var(--muted)" }} />
      )}
      {series.map(({ key, title, color }, index) => {
        const paint = color ?? `var(--series-${(index % paletteSize) + 1})`;
        const common = {
          // A function, as a name with a dot in it would be read as a path.
          dataKey: (point: Record<string, number>) => point[key],
          name: title,
          isAnimationActive: false,
        };
        const stackId = stacked ? "all" : undefined;
        const curve = { type: "monotone", stroke: paint, strokeWidth: 1.5, dot: points.length === 1 } as const;
        if (kind === "line") return <Line key={key} {...common} {...curve} />;
        if (kind === "area")
          return <Area key={key} {...common} {...curve} {...{ stackId }} fill={paint} fillOpacity={0.07} />;
        return <Bar key={key} {...common} {...{ stackId }} fill={paint} maxBarSize={40} radius={stacked ? 0 : 2} />;
      })}
    </ComposedChart>
  );
}
