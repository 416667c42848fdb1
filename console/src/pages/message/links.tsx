import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";

/** The part of an id that differs from one message to the next: the end of its time, and its count. */
export function shortId(id: string): string {
  return id.slice(4, 18);
}

/** A message type or a property, without its namespace. */
export function typeName(type: string | null | undefined): string | undefined {
  return type?.slice(type.lastIndexOf("#") + 1);
}

export function MessageLink({ id }: { id: string }): ReactNode {
  return (
    <Link to="/messages/$id" params={{ id }} className="mono" title={id}>
      {shortId(id)}
    </Link>
  );
}
