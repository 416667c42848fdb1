import type { LinkProps } from "@tanstack/react-router";
import { ArrowDownToLine, ArrowUpRight, Group, LogIn, Workflow, type LucideIcon } from "lucide-react";
import type { Item } from "../../api.ts";

export type Part = Item<"GET /parts">;

export const partKinds: Record<Part["kind"], { readonly title: string; readonly icon: LucideIcon }> = {
  receiveLocation: { title: "Receive location", icon: ArrowDownToLine },
  receivePort: { title: "Receive port", icon: LogIn },
  orchestration: { title: "Orchestration", icon: Workflow },
  sendPortGroup: { title: "Send port group", icon: Group },
  sendPort: { title: "Send port", icon: ArrowUpRight },
};

export function keyOfPart({ kind, name }: Pick<Part, "kind" | "name">): string {
  return `${kind}:${name}`;
}

/** To the part in its application's diagram. */
export function linkToPart(part: Pick<Part, "kind" | "name" | "application">): LinkProps {
  return { to: "/applications/$name", params: { name: part.application }, search: { part: keyOfPart(part) } };
}
