import type { Application, BoundOrchestration, PortBinding } from "../applications/index.ts";
import type { Monitoring } from "../bam/index.ts";
import { keyOf, type InstanceProgress, type Lease, type MessageBox } from "../messagebox/index.ts";
import type { Orchestration, Snapshot, StepInput } from "../orchestrations/index.ts";
import { traceparentKey, type PortServices } from "../ports/index.ts";
import type { Unread } from "./inbox.ts";

/** One version of an orchestration, as this node runs it. */
export interface Edition {
  readonly box: MessageBox;
  readonly version: number;
  readonly orchestration: Orchestration;
  readonly bindings: readonly PortBinding[];
  /** Its host may publish a message under the identity of that message's sender. */
  readonly isTrusted: boolean;
  readonly breakpoints: readonly string[];
  readonly bam: Monitoring | undefined;
  /** The subscription by which an instance counts towards the orchestration's cap. */
  readonly liveKey: string;
}

/** The code is that of `deployed`. Bindings and breakpoints are always the current ones. */
export function editionOf(
  { box, application }: PortServices,
  { orchestration: { name }, host, breakpoints }: BoundOrchestration,
  deployed: Application,
  version: number,
): Edition {
  return {
    box,
    version,
    orchestration: deployed.orchestrations.find(({ orchestration }) => orchestration.name === name)!.orchestration,
    bindings: [...application.portBindings, ...deployed.portBindings],
    isTrusted: deployed.hosts.some((one) => one.trusted && one.name === host),
    breakpoints,
    bam: application.bam,
    liveKey: keyOf("live", name),
  };
}

/** One turn of one instance. */
export interface Turn {
  readonly edition: Edition;
  readonly lease: Lease;
  readonly inbox: Unread;
  readonly progress: InstanceProgress;
  readonly traceparent: string | undefined;
  readonly input: StepInput & { readonly refusedSends: number[] };
}

export function turnOf(edition: Edition, lease: Lease, inbox: Unread, snapshot: Snapshot | undefined): Turn {
  const progress = lease.delivery.progress!.instance!;
  const traceparent = progress.traceparent ?? inbox.unread[0]?.message.context.text(traceparentKey);
  const input = {
    instanceId: lease.delivery.messageId,
    snapshot,
    arrivals: inbox.unread.map(({ delivery, message }) => {
      const { keys, activation, at } = delivery.progress!.arrival!;
      return { message, keys, activation, at };
    }),
    hasMore: inbox.hasMore,
    now: edition.box.clock.now(),
    refusedSends: [],
    breakpoints: edition.breakpoints,
  };
  return { edition, lease, inbox, progress, traceparent, input };
}
