// The components whose libraries are large, and are fetched only by a page that shows one.
import { useQuery } from "@tanstack/react-query";
import type { ComponentType, ReactNode } from "react";
import type { ChartProps } from "./chart.tsx";
import { Loading } from "./states.tsx";

export type { Series } from "./chart.tsx";

/** Not React's `lazy`, which keeps its placeholder up for 300 ms however soon the component comes. */
export function fetched<Props extends object>(
  name: string,
  load: () => Promise<{ default: ComponentType<Props> }>,
): ComponentType<Props> {
  return function Fetched(props) {
    const { data } = useQuery({
      queryKey: ["component", name],
      queryFn: load,
      staleTime: "static",
      throwOnError: true,
    });
    return data ? <data.default {...props} /> : <Loading />;
  };
}

const FetchedChart = fetched("chart", () => import("./chart.tsx"));

export function Chart({ height = 220, ...props }: ChartProps & { height?: number }): ReactNode {
  return (
    <div className="chart" style={{ height }}>
      <FetchedChart {...props} />
    </div>
  );
}

/** Text with line numbers and colours. With `onChange` it is an editor. */
export const Code = fetched("code", () => import("./code.tsx"));
