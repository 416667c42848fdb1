import { Ban, Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import { callApi, type Input } from "../../api.ts";
import { useIsAmong } from "../../session.ts";
import { ActionButton, counted, DialogButton, formatNumber, type Outcome } from "../../ui/index.ts";

export type Work = Input<"POST /instances/resume">;

interface Props {
  readonly work: Work;
  /** Says what it is, as in "the 24 of Billing". */
  readonly what: string;
  /** Follows the verb on the button, as "all" does. */
  readonly suffix?: string;
  readonly onDone?: (count: number) => void;
}

const done = {
  resume: (what: string) => `Trying ${what} again.`,
  suspend: (what: string) => `Suspended ${what}.`,
  terminate: (what: string) => `Terminated ${what}.`,
};

async function intervene(action: keyof typeof done, { work, onDone }: Props): Promise<Outcome> {
  const outcome = await callApi(`POST /instances/${action}`, work);
  onDone?.(outcome.done);
  const text = done[action](counted(outcome.done, "instance"));
  // Nobody knows yet whether what is resumed will succeed.
  if (outcome.notDone === 0) return { tone: action === "resume" ? "info" : "good", text };
  return {
    tone: "warning",
    text: `${text} ${formatNumber(outcome.notDone)} left as before: ${outcome.refused[0]?.reason}`,
  };
}

/** It asks first if the work has several `causes`, as they are seldom all mended at once. */
export function Resume(props: Props & { primary?: boolean; causes?: number }): ReactNode {
  const { what, suffix = "", primary, causes = 1 } = props;
  const label = `Resume ${suffix}`.trim();
  const button = { icon: Play, tone: primary ? "primary" : undefined, run: () => intervene("resume", props) } as const;
  if (!useIsAmong("operators")) return null;
  if (causes <= 1) return <ActionButton {...button}>{label}</ActionButton>;
  return (
    <DialogButton {...button} label={label} title={`Resume ${what}?`} confirm="Resume">
      <p className="muted">
        They stopped for {counted(causes, "different cause")}. Each is tried again, and those whose cause has not been
        mended will be suspended again.
      </p>
    </DialogButton>
  );
}

export function Suspend(props: Props): ReactNode {
  return (
    useIsAmong("operators") && (
      <ActionButton icon={Pause} run={() => intervene("suspend", props)}>
        {`Suspend ${props.suffix ?? ""}`.trim()}
      </ActionButton>
    )
  );
}

export function Terminate(props: Props & { quiet?: boolean }): ReactNode {
  const label = `Terminate ${props.suffix ?? ""}`.trim();
  return (
    useIsAmong("operators") && (
      <DialogButton
        icon={Ban}
        {...(props.quiet ? { hint: label } : { label })}
        title={`Terminate ${props.what}?`}
        confirm="Terminate"
        danger
        run={() => intervene("terminate", props)}
      >
        <p className="muted">
          What is terminated is never delivered, and cannot be resumed. Its history will name you as the one who ended
          it.
        </p>
      </DialogButton>
    )
  );
}
