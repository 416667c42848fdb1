import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, CloudOff, Inbox, Info, Lock, SearchX, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError, hasStatus } from "../api.ts";
import type { Tone } from "./badges.tsx";
import { Button } from "./button.tsx";

interface EmptyProps {
  readonly icon?: LucideIcon;
  readonly title: string;
  /** Says why there is nothing, or how to get something. */
  readonly children?: ReactNode;
  readonly action?: ReactNode;
}

export function Empty({ icon: Icon = Inbox, title, children, action }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

export function Notice(props: { tone?: Tone; actions?: ReactNode; children: ReactNode }): ReactNode {
  const { tone = "info", actions, children } = props;
  const Icon = tone === "good" ? CircleCheck : tone === "bad" || tone === "warning" ? CircleAlert : Info;
  return (
    <div className="notice" data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      <Icon />
      <div className="grow">{children}</div>
      {actions && <div className="actions">{actions}</div>}
    </div>
  );
}

/** What went wrong, and what to do about it. */
export function explain(error: Error): string {
  if (error instanceof ApiError) return [error.message, error.problem.hint].filter(Boolean).join(" ");
  // It is all that fetch says of a network that failed.
  return error instanceof TypeError ? "The node does not answer. Check that it is running." : error.message;
}

export function Problem({ error }: { error: Error }): ReactNode {
  return <Notice tone="bad">{explain(error)}</Notice>;
}

interface Query<Data> {
  readonly data: Data | undefined;
  readonly error: Error | null;
  refetch(): unknown;
}

/** Shows a query's data, and until then that it is coming or has failed. Data that has gone stale stays in view. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: Query<Data>;
  children: (data: Data) => ReactNode;
}): ReactNode {
  const { data, error } = query;
  if (data !== undefined && !hasStatus(error, 404))
    return (
      <>
        {error && <Notice tone="warning">This may be out of date. {explain(error)}</Notice>}
        {children(data)}
      </>
    );
  if (!error) return <Loading />;
  if (hasStatus(error, 403))
    return (
      <Empty icon={Lock} title="Your role cannot see this">
        {explain(error)}
      </Empty>
    );
  const isMissing = hasStatus(error, 404) || hasStatus(error, 400);
  return (
    <Empty
      icon={isMissing ? SearchX : CloudOff}
      title={hasStatus(error, 400) ? "This was not understood" : isMissing ? "Not found" : "This could not be loaded"}
      action={!isMissing && <Button onClick={() => query.refetch()}>Try again</Button>}
    >
      {explain(error)}
    </Empty>
  );
}

export function Loading(): ReactNode {
  return <div className="loading" role="progressbar" aria-label="Loading" />;
}

/** Stands under a list from `usePages`. */
export function More({ query }: { query: UseInfiniteQueryResult }): ReactNode {
  return (
    query.hasNextPage && (
      <div className="more">
        <Button tone="quiet" busy={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
          Show more
        </Button>
      </div>
    )
  );
}
