import { Link, Navigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { Output } from "../../api.ts";
import { Notice, useFilters } from "../../ui/index.ts";
import { shortId } from "./links.tsx";

/** An input that is processed again goes on under a new id. After a repair, `follow` leads there as soon as it does. */
export function Successor({ events }: Pick<Output<"GET /messages/:id">, "events">): ReactNode {
  const [{ follow }] = useFilters();
  const { kind, detail } = events.findLast((one) => one.kind === "split" || one.detail?.as) ?? {};
  const id = kind === "reprocessed" ? detail?.as : detail?.documents === 1 ? detail.first : undefined;
  if (typeof id !== "string") return null;
  if (follow) return <Navigate to="/messages/$id" params={{ id }} replace />;
  const actions = (
    <Link to="/messages/$id" params={{ id }} className="button">
      Open
    </Link>
  );
  return <Notice actions={actions}>This went on as the message {shortId(id)}.</Notice>;
}
