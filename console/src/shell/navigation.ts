import type { LinkProps } from "@tanstack/react-router";
import { Activity, CirclePause, Layers, type LucideIcon } from "lucide-react";
import { audiences } from "../../../src/access/roles.ts";
import { useSession, type Session } from "../session.ts";

export interface Destination {
  readonly section: "Operate" | "Build" | "Administer";
  readonly title: string;
  readonly to: NonNullable<LinkProps["to"]>;
  readonly icon: LucideIcon;
  /** `g` and then this key go there. */
  readonly key: string;
  readonly roles: readonly Session["role"][];
}

const { staff } = audiences;

/** A user starts at the first that its role has. */
const destinations: readonly Destination[] = [
  { section: "Operate", title: "Overview", to: "/", icon: Activity, key: "o", roles: staff },
  { section: "Operate", title: "Suspended", to: "/suspended", icon: CirclePause, key: "s", roles: staff },
  { section: "Operate", title: "Instances", to: "/instances", icon: Layers, key: "i", roles: staff },
];

export function useDestinations(): Destination[] {
  const { role } = useSession();
  return destinations.filter(({ roles }) => roles.includes(role));
}
