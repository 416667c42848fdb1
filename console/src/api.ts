import {
  MutationCache,
  QueryCache,
  QueryClient,
  skipToken,
  useInfiniteQuery,
  useQuery,
  type UseInfiniteQueryResult,
  type UseQueryResult,
} from "@tanstack/react-query";
import { ApiError, callApi, type Calls } from "../../src/api/client.ts";

export { ApiError, callApi, hrefOf, send } from "../../src/api/client.ts";

export type Input<R extends keyof Calls> = Calls[R]["input"];
export type Output<R extends keyof Calls> = Calls[R]["output"];
/** One row of a list. */
export type Item<R extends keyof Calls> = Output<R> extends { items: readonly (infer One)[] } ? One : never;

type Read = keyof Calls & `GET ${string}`;
type PagedRead = { [R in Read]: Output<R> extends { next: string | null } ? R : never }[Read];

export interface Reading {
  /** Reads again every few seconds, while the tab is in view. */
  readonly live?: boolean;
  /** Reads only once for as long as it is shown, as each read of a body is audited. */
  readonly once?: boolean;
  /** It is read again when this changes. */
  readonly asOf?: unknown;
}

const liveEveryMs = 2_000;

function timing({ live, once }: Reading): { staleTime: number | "static"; gcTime?: number; refetchInterval?: number } {
  return once
    ? { staleTime: "static", gcTime: 0 }
    : { staleTime: 1_000, refetchInterval: live ? liveEveryMs : undefined };
}

/** Reads an operation's answer. Without an input, it waits. */
export function useApi<R extends Read>(
  route: R,
  input: Input<R> | undefined,
  reading: Reading = {},
): UseQueryResult<Output<R>> {
  return useQuery({
    queryKey: [route, input, reading.asOf],
    queryFn: input ? ({ signal }) => callApi(route, input, { signal }) : skipToken,
    ...timing(reading),
  });
}

/** Reads a list that comes in pages, as one array. `<More>` asks for the next page. */
export function usePages<R extends PagedRead>(
  route: R,
  input: Input<R>,
  reading: Reading = {},
): UseInfiniteQueryResult<Item<R>[]> {
  return useInfiniteQuery({
    queryKey: [route, input, "pages"],
    initialPageParam: undefined as string | undefined,
    queryFn: async ({ pageParam: cursor, signal }) =>
      (await callApi(route, { ...input, cursor }, { signal })) as unknown as { items: Item<R>[]; next: string | null },
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    ...timing(reading),
  });
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

export function createQueryClient(): QueryClient {
  // The shell leads to the login when it finds that the session has ended.
  const checkSession = (error: unknown): void => {
    if (hasStatus(error, 401)) void client.invalidateQueries({ queryKey: ["GET /session"] });
  };
  const client = new QueryClient({
    queryCache: new QueryCache({
      onError: (error, { queryKey }) => queryKey[0] !== "GET /session" && checkSession(error),
    }),
    mutationCache: new MutationCache({ onError: checkSession }),
    defaultOptions: {
      // A node on this machine answers though the browser is offline.
      queries: { networkMode: "always", retry: (failures, error) => failures < 1 && !(error instanceof ApiError) },
      mutations: { networkMode: "always" },
    },
  });
  // Every page needs it, so it is asked for while the page is being fetched.
  void client.prefetchQuery({ queryKey: ["GET /session", {}, undefined], queryFn: () => callApi("GET /session", {}) });
  return client;
}
