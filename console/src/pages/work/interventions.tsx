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
  readonly onDone?: () => void;
}

const done = { resume: "Resumed", suspend: "Suspended", terminate: "Terminated" };

async function intervene(action: keyof typeof done, { work, onDone }: Props): Promise<Outcome> {
  const outcome = await callApi(`POST /instances/${action}`, work);
  onDone?.();
  const text = `${done[action]} ${counted(outcome.done, "instance")}.`;
  if (outcome.notDone === 0) return text;
  return {
    tone: "warning",
    text: `${text} ${formatNumber(outcome.notDone)} could not be: ${outcome.refused[0]?.reason}`,
  };
}

export function Resume(props: Props & { primary?: boolean }): ReactNode {
  return (
    useIsAmong("operators") && (
      <ActionButton icon={Play} tone={props.primary ? "primary" : undefined} run={() => intervene("resume", props)}>
        {`Resume ${props.suffix ?? ""}`.trim()}
      </ActionButton>
    )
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
