import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { useEffect, type ReactNode } from "react";
import { Card, Loaded, Loading, More } from "../../ui/index.ts";

interface ResultsProps<Row> {
  readonly query: UseInfiniteQueryResult<Row[]>;
  readonly children: (rows: Row[]) => ReactNode;
}

/** A long search answers in parts, which may be empty, so this asks on until it has something to show. */
export function Results<Row>({ query, children }: ResultsProps<Row>): ReactNode {
  const { data, hasNextPage, isFetching, isError, fetchNextPage } = query;
  const isLooking = data?.length === 0 && hasNextPage && !isError;
  useEffect(() => {
    if (isLooking && !isFetching) void fetchNextPage();
  }, [isLooking, isFetching, fetchNextPage]);
  return (
    <Card>
      {isLooking ? (
        <Loading />
      ) : (
        <>
          <Loaded query={query}>{children}</Loaded>
          <More query={query} />
        </>
      )}
    </Card>
  );
}
