import type { ReactNode } from "react";
import { capitalized } from "./format.ts";

export type Tone = "good" | "warning" | "bad" | "info" | "neutral";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

const statesByTone: Record<Exclude<Tone, "neutral">, readonly string[]> = {
  good: ["started", "enabled", "ready", "receiving", "completed", "delivered", "deployed", "done", "sent"],
  warning: ["stopped", "partly started", "throttled", "refused", "retrying"],
  bad: ["suspended", "failing", "failed", "silent", "cannot run"],
  info: ["active", "waiting", "starting"],
};

export function toneOf(state: string): Tone {
  return (Object.entries(statesByTone).find(([, states]) => states.includes(state))?.[0] as Tone) ?? "neutral";
}

/** A state, in the colour that it has everywhere. */
export function Status({ state, tone = toneOf(state) }: { state: string; tone?: Tone }): ReactNode {
  return (
    <span className="status" data-tone={tone}>
      {capitalized(state)}
    </span>
  );
}

/** For a message that has not stopped itself, though something that came of it has. */
export function StoppedLater({ state, at }: { state: "suspended" | "terminated"; at: string }): ReactNode {
  return (
    <>
      <Status state={state} /> <span className="faint">later, at {at}</span>
    </>
  );
}
