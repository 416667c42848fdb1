import { Link } from "@tanstack/react-router";
import {
  ArrowDownToLine,
  ArrowUpRight,
  Ban,
  Check,
  CircleAlert,
  CopyMinus,
  CornerDownRight,
  Dot,
  Forward,
  Pause,
  Play,
  Reply,
  Scale,
  Split,
  Workflow,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import { useApi, type Output } from "../../api.ts";
import {
  Card,
  counted,
  Empty,
  formatDuration,
  formatTime,
  formatValue,
  Loaded,
  Notice,
  type Tone,
} from "../../ui/index.ts";
import { MessageLink, typeName } from "./links.tsx";

type Event = Output<"GET /messages/:id/timeline">["events"][number];

/** What an event's `detail` may hold. */
interface Detail {
  readonly type?: string;
  readonly file?: string;
  readonly to?: string;
  readonly by?: string;
  readonly reason?: string;
  readonly attempt?: number;
  readonly documents?: number;
  readonly shapes?: readonly string[];
  readonly promoted?: Readonly<Record<string, unknown>>;
  readonly policies?: readonly { policy: string; version: string; count: number }[];
}

/** The words come before the name of the port or orchestration. */
const kinds: Record<string, readonly [words: string, icon: LucideIcon, tone?: Tone]> = {
  received: ["Received at", ArrowDownToLine, "info"],
  split: ["Split at", Split],
  passed: ["Passed the pipeline of", Check],
  published: ["Published by", CornerDownRight],
  "repeat-ignored": ["Ignored as a repeat at", CopyMinus],
  sent: ["Sent by", ArrowUpRight, "good"],
  consumed: ["Consumed by the pipeline of", Check],
  "send-failed": ["Failed to send at", CircleAlert, "warning"],
  "moved-to-backup": ["Moved to the backup transport of", Forward, "warning"],
  interrupted: ["Interrupted at", CircleAlert, "warning"],
  replied: ["Given as the reply of", Reply, "good"],
  taken: ["Taken by", CornerDownRight],
  stepped: ["Ran in", Workflow, "info"],
  completed: ["Completed", Check, "good"],
  "failure-routed": ["Routed as a failure from", Forward, "warning"],
  suspended: ["Suspended at", Pause, "bad"],
  resumed: ["Resumed at", Play, "info"],
  repaired: ["Repaired at", Wrench, "info"],
  resubmitted: ["Resubmitted at", CornerDownRight],
  reprocessed: ["Processed again at", Play],
  terminated: ["Terminated at", Ban, "bad"],
};

export function Timeline({ id }: { id: string }): ReactNode {
  const timeline = useApi("GET /messages/:id/timeline", { id }, { live: true });
  const first = timeline.data?.events[0];
  const isAlone = timeline.data?.events.every(({ messageId }) => messageId === id);
  return (
    <Card title="Path" note={first && `From ${formatTime(first.at)}`}>
      <Loaded query={timeline}>
        {({ events, isWhole }) => (
          <>
            {!first && <Empty title="Nothing is tracked of this message" />}
            <ol className="timeline" aria-label="Events">
              {events.map((event, place) => (
                <Step key={place} event={event} start={first!.at} ownId={isAlone ? undefined : id} />
              ))}
            </ol>
            {!isWhole && (
              <Notice>The path branches into more messages than are shown. Follow one to see its own.</Notice>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}

/** With `ownId`, the path has several messages, and the step says which of them it is about. */
function Step({ event, start, ownId }: { event: Event; start: string; ownId: string | undefined }): ReactNode {
  const { at, kind, service, messageId } = event;
  const {
    type,
    file,
    to,
    by,
    reason,
    attempt,
    documents,
    shapes,
    promoted = {},
    policies = [],
  }: Detail = event.detail ?? {};
  const shownAs = kind === "published" && by ? "resubmitted" : kind === "split" && documents === 1 ? "passed" : kind;
  const [words, Icon, tone = "neutral"] = kinds[shownAs] ?? [kind, Dot];
  const facts = [
    typeName(type),
    file?.split(/[\\/]/).at(-1),
    to && `to ${to}`,
    // An orchestration that takes a message gives its id there.
    by && kind !== "taken" && `by ${by}`,
    attempt && `attempt ${attempt}`,
    shownAs !== "passed" && documents && counted(documents, "document"),
  ].filter(Boolean);
  return (
    <li>
      <span className="marker" data-tone={tone}>
        <Icon />
      </span>
      <div className="grow">
        <div>
          {words} <strong>{service}</strong> <span className="faint">{facts.join(" · ")}</span>
        </div>
        {reason && <p className="muted">{reason}</p>}
        {shapes && (
          <p className="muted">
            {shapes.join(" → ")}{" "}
            <Link to="/orchestrations/$name" params={{ name: service }} search={{ instance: messageId }}>
              Show on the diagram
            </Link>
          </p>
        )}
        <div className="chips">
          {Object.entries(promoted).map(([key, value]) => (
            <span key={key} className="chip" title={key}>
              <span className="faint">{typeName(key)}</span> {formatValue(value)}
            </span>
          ))}
          {policies.map(({ policy, version, count }, place) => (
            <Link key={place} to="/policies/$name/$version" params={{ name: policy, version }} className="chip">
              <Scale /> {policy} {version} <span className="faint">{counted(count, "rule")} fired</span>
            </Link>
          ))}
        </div>
      </div>
      {ownId && <span className="faint">{messageId === ownId ? "this one" : <MessageLink id={messageId} />}</span>}
      <time className="faint" dateTime={at} title={formatTime(at)}>
        +{formatDuration(Date.parse(at) - Date.parse(start))}
      </time>
    </li>
  );
}
