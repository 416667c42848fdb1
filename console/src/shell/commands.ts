import { useNavigate } from "@tanstack/react-router";
import { SunMoon, type LucideIcon } from "lucide-react";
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
  return fixed.filter(({ title, note }) =>
    words.every((word) => `${title} ${note ?? ""}`.toLowerCase().includes(word)),
  );
}
