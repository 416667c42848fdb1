import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useApi, type Item } from "../../api.ts";
import { Badge, counted, Notice } from "../../ui/index.ts";

function useRaised(): Item<"GET /alerts">[] {
  return useApi("GET /alerts", {}, { live: true }).data?.items.filter(({ status }) => status === "raised") ?? [];
}

export function RaisedCount(): ReactNode {
  const { length } = useRaised();
  return length > 0 && <Badge tone="bad">{length} raised</Badge>;
}

export function RaisedAlerts(): ReactNode {
  const raised = useRaised();
  const actions = (
    <Link to="/alerts" className="button">
      See the incidents
    </Link>
  );
  return (
    raised.length > 0 && (
      <Notice tone="bad" actions={actions}>
        <strong>{counted(raised.length, "alert is", "alerts are")} raised:</strong>{" "}
        {raised.map(({ name }) => name).join(", ")}
      </Notice>
    )
  );
}
