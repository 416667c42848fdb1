import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useApi } from "../../api.ts";
import { counted, formatClock, Notice } from "../../ui/index.ts";

/** What has been resumed from the page in view. */
export interface Retry {
  readonly at: number;
  readonly count: number;
  readonly services: readonly string[];
}

/** Resumed work leaves the list of what is suspended before anyone knows how it will fare, so this follows it. */
export function Retrying({ at, count, services }: Retry): ReactNode {
  const overview = useApi("GET /overview", {}, { live: true });
  const left = (overview.data?.services ?? [])
    .filter(({ name }) => services.includes(name))
    .reduce((sum, { waiting, active }) => sum + waiting + active, 0);
  const actions = left > 0 && (
    <Link to="/instances" search={{ service: services.length === 1 ? services[0] : undefined }} className="button">
      Follow them
    </Link>
  );
  return (
    <Notice actions={actions}>
      <strong>
        At {formatClock(at)} you resumed {counted(count, "instance")}.
      </strong>{" "}
      {left > 0 && `${counted(left, "message is", "messages are")} waiting or being tried at ${services.join(", ")}. `}
      Any that fail again come back here, once their retries are used up.
    </Notice>
  );
}
