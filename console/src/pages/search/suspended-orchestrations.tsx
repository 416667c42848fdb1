import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useApi } from "../../api.ts";
import { counted, Notice } from "../../ui/index.ts";

/** An instance is no message, and what it has read is `processing`, so a search for the suspended finds neither. */
export function SuspendedOrchestrations(): ReactNode {
  const causes = useApi("GET /instances/causes", {}).data?.items.filter((one) => one.isOrchestration) ?? [];
  if (causes.length === 0) return null;
  const total = causes.reduce((sum, { count }) => sum + count, 0);
  const services = [...new Set(causes.map(({ service }) => service))];
  const search = { status: "suspended", service: services.length === 1 ? services[0] : undefined };
  const actions = (
    <Link to="/instances" search={search} className="button">
      Show them
    </Link>
  );
  return (
    <Notice tone="warning" actions={actions}>
      <strong>
        Not listed here: {counted(total, "suspended instance")} of {services.join(", ")}.
      </strong>{" "}
      The messages that an orchestration has read are found as Processing.
    </Notice>
  );
}
