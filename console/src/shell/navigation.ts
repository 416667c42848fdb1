import type { LinkProps } from "@tanstack/react-router";
import {
  Activity,
  ArrowLeftRight,
  Bell,
  Boxes,
  ChartColumn,
  CirclePause,
  Handshake,
  KeyRound,
  Layers,
  Scale,
  ScrollText,
  Search,
  Users,
  type LucideIcon,
} from "lucide-react";
import { audiences } from "../../../src/access/roles.ts";
import { useSession, type Session } from "../session.ts";

export interface Destination {
  readonly section: "Operate" | "Configure" | "Administer";
  readonly title: string;
  readonly to: NonNullable<LinkProps["to"]>;
  readonly icon: LucideIcon;
  /** `g` and then this key go there. */
  readonly key: string;
  readonly roles: readonly Session["role"][];
}

const { administrators, staff } = audiences;

/** A user starts at the first that its role has. */
const destinations: readonly Destination[] = [
  { section: "Operate", title: "Overview", to: "/", icon: Activity, key: "o", roles: staff },
  { section: "Operate", title: "Messages", to: "/portal", icon: ArrowLeftRight, key: "m", roles: ["partner"] },
  { section: "Operate", title: "Search", to: "/search", icon: Search, key: "f", roles: staff },
  { section: "Operate", title: "Suspended", to: "/suspended", icon: CirclePause, key: "s", roles: staff },
  { section: "Operate", title: "Instances", to: "/instances", icon: Layers, key: "i", roles: staff },
  { section: "Operate", title: "Alerts", to: "/alerts", icon: Bell, key: "l", roles: staff },
  {
    section: "Operate",
    title: "Activities",
    to: "/activities",
    icon: ChartColumn,
    key: "b",
    roles: audiences.everyone,
  },
  { section: "Configure", title: "Applications", to: "/applications", icon: Boxes, key: "a", roles: staff },
  { section: "Configure", title: "Policies", to: "/policies", icon: Scale, key: "p", roles: staff },
  { section: "Configure", title: "Parties", to: "/parties", icon: Handshake, key: "r", roles: staff },
  { section: "Administer", title: "Secrets", to: "/secrets", icon: KeyRound, key: "c", roles: administrators },
  { section: "Administer", title: "Users and tokens", to: "/users", icon: Users, key: "u", roles: administrators },
  { section: "Administer", title: "Audit trail", to: "/audit", icon: ScrollText, key: "t", roles: administrators },
];

export function useDestinations(): Destination[] {
  const { role } = useSession();
  return destinations.filter(({ roles }) => roles.includes(role));
}
