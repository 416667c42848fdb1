import { useNavigate } from "@tanstack/react-router";
import { useEffect, useEffectEvent, useRef } from "react";
import { useDestinations } from "./navigation.ts";

/** The keys that work on every page. */
export function useShortcuts(openPalette: () => void): void {
  const navigate = useNavigate();
  const destinations = useDestinations();
  const lastKey = useRef("");

  const actionOf = ({ key, ctrlKey, metaKey, altKey, target }: KeyboardEvent): (() => unknown) | undefined => {
    if (document.querySelector("dialog[open]")) return undefined;
    if (ctrlKey || metaKey) return key === "k" ? openPalette : undefined;
    if (altKey || (target as Element).closest("input:not([type=checkbox]), textarea, select, [contenteditable=true]"))
      return undefined;
    const isGoing = lastKey.current === "g";
    lastKey.current = isGoing ? "" : key;
    const destination = destinations.find((one) => one.key === key);
    if (isGoing) return destination && (() => navigate({ to: destination.to }));
    if (key === "/" || key === "?") return openPalette;
    if (key === "f") return () => document.querySelector<HTMLElement>("main input[type=search]")?.focus();
    if (key === "j" || key === "k") return () => moveAmongRows(key === "j" ? 1 : -1);
    return undefined;
  };

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const action = actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  });

  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

function moveAmongRows(by: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>("main [data-row]")];
  const place = rows.findIndex((row) => row.contains(document.activeElement));
  rows[Math.max(0, place + by)]?.focus();
}
