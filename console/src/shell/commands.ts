import { useNavigate } from "@tanstack/react-router";
import { Boxes, Mail, Scale, Search, SunMoon, type LucideIcon } from "lucide-react";
import { useApi } from "../api.ts";
import { linkToPart, partKinds } from "../pages/applications/part-kinds.ts";
import { useIsAmong } from "../session.ts";
import { useDestinations } from "./navigation.ts";
import { switchTheme } from "./theme.ts";

export interface Command {
  readonly title: string;
  readonly icon: LucideIcon;
  readonly note?: string;
  readonly keys?: readonly string[];
  run(): unknown;
}

/** What the palette offers for the text that has been typed, the likeliest first. */
export function useCommands(typed: string): Command[] {
  const navigate = useNavigate();
  const deployed = useDeployed();
  const isStaff = useIsAmong("staff");
  const fixed: Command[] = [
    ...useDestinations().map(({ title, icon, key, to }) => ({
      title,
      icon,
      keys: ["g", key],
      run: () => navigate({ to }),
    })),
    { title: "Switch between light and dark", icon: SunMoon, run: switchTheme },
  ];
  const words = typed.toLowerCase().split(/\s+/);
  const holds = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const named = [...fixed, ...(typed ? deployed : [])]
    .filter(({ title, note = "" }) => holds(`${title} ${note}`))
    .sort((a, b) => Number(holds(b.title)) - Number(holds(a.title)));
  // Whole or short, also in a pasted line of a log, or the name of a file that was sent.
  const [id] = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\b[\da-f]{4}-[\da-f]{4}-7[\da-f]{3}\b(?!-)/i.exec(typed) ?? [];
  const key = typed.trim();
  const run = (): unknown => navigate({ to: isStaff ? "/search" : "/portal", search: { key } });
  const search = key ? [{ title: `Search messages for “${key}”`, icon: Search, run }] : [];
  if (!id || !isStaff) return [...named, ...search];
  return [
    { title: "Open the message", note: id, icon: Mail, run: () => navigate({ to: "/messages/$id", params: { id } }) },
    ...named,
    ...search,
  ];
}

/** The applications, their ports and orchestrations, and the policies. */
function useDeployed(): Command[] {
  const navigate = useNavigate();
  const input = useIsAmong("staff") ? {} : undefined;
  const applications = useApi("GET /applications", input).data?.items ?? [];
  const parts = useApi("GET /parts", input).data?.items ?? [];
  const policies = useApi("GET /policies", input).data?.items ?? [];
  return [
    ...applications.map(({ name }) => ({
      title: name,
      note: "Application",
      icon: Boxes,
      run: () => navigate({ to: "/applications/$name", params: { name } }),
    })),
    ...parts.map((part) => ({
      title: part.name,
      note: `${partKinds[part.kind].title} of ${part.application}`,
      icon: partKinds[part.kind].icon,
      run: () =>
        navigate(
          part.kind === "orchestration"
            ? { to: "/orchestrations/$name", params: { name: part.name } }
            : linkToPart(part),
        ),
    })),
    ...policies
      .filter(({ kind }) => kind === "policy")
      .map(({ name, version }) => ({
        title: `${name} ${version}`,
        note: "Policy",
        icon: Scale,
        run: () => navigate({ to: "/policies/$name/$version", params: { name, version } }),
      })),
  ];
}
