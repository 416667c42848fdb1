// The components whose libraries are large, and are fetched only by a page that shows one.
import { lazy, Suspense, type ReactNode } from "react";
import type { ChartProps } from "./chart.tsx";
import type { CodeProps } from "./code.tsx";
import { Loading } from "./states.tsx";

export type { Series } from "./chart.tsx";

const LoadedChart = lazy(() => import("./chart.tsx"));
const LoadedCode = lazy(() => import("./code.tsx"));

export function Chart({ height = 220, ...props }: ChartProps & { height?: number }): ReactNode {
  return (
    <div className="chart" style={{ height }}>
      <Suspense>
        <LoadedChart {...props} />
      </Suspense>
    </div>
  );
}

/** Text with line numbers and colours. With `onChange` it is an editor. */
export function Code(props: CodeProps): ReactNode {
  return (
    <Suspense fallback={<Loading />}>
      <LoadedCode {...props} />
    </Suspense>
  );
}
