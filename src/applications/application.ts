import type { ReceiveEndpoint, ResolveEndpoint, SendEndpoint, Source } from "../adapters/index.ts";
import type { Monitoring } from "../bam/index.ts";
import type { Limits } from "../base/index.ts";
import type { Databases } from "../databases/index.ts";
import type { Filter } from "../messages/index.ts";
import type { Orchestration, PortName } from "../orchestrations/index.ts";
import type { Party } from "../parties/index.ts";
import type { ReceivePipeline, SendPipeline } from "../pipelines/index.ts";
import type { RulesFile } from "../rules/index.ts";
import type { Exhibits } from "./exhibits.ts";
import type { Alert } from "../tracking/index.ts";

/** Everything that a node runs, compiled, from waybill.yaml and binding files alike. */
export interface Application {
  readonly name: string;
  /** Relative paths in adapter settings start here. */
  readonly baseFolder: string;
  readonly receivePorts: readonly ReceivePort[];
  readonly sendPorts: readonly SendPort[];
  readonly sendPortGroups: readonly SendPortGroup[];
  /** Those that run, and those that are only called or started. */
  readonly orchestrations: readonly BoundOrchestration[];
  /** For every logical port that is not direct. */
  readonly portBindings: readonly PortBinding[];
  /** Every host that a location or send port names. */
  readonly hosts: readonly Host[];
  readonly parties?: readonly DeclaredParty[];
  /** What its maps, rules and C# can reach. Whoever runs the application closes them. */
  readonly databases?: Databases;
  /** The policies and vocabularies that deploying it publishes. */
  readonly rules?: () => Promise<RulesFile>;
  readonly exhibits?: Exhibits;
  /** Its BAM definitions and tracking profiles. */
  readonly bam?: Monitoring;
  /** Keys of the properties that are never shown. */
  readonly sensitiveProperties: ReadonlySet<string>;
  readonly limits: Limits;
  readonly tracking: { readonly keepMs: number };
  readonly alerts?: readonly Alert[];
  readonly alertSubscribers?: { readonly port: string; readonly folder: string } | undefined;
  readonly throttling: Throttling;
}

export interface DeclaredParty extends Party {
  /** Only its name, if any of it came from the environment. */
  readonly storable: Party;
}

export interface Host {
  readonly name: string;
  /** It runs web receive locations and nothing else. */
  readonly isolated: boolean;
  /** It may publish a message under its sender's party and user. */
  readonly trusted: boolean;
}

/** A node pushes back on its sources while it is past any of these. */
export interface Throttling {
  /** Accepted messages that are not committed yet. Default 10,000. */
  readonly uncommittedMessages: number;
  /** Resident memory. Default: 80% of what the process may use. */
  readonly memoryBytes: number | undefined;
  /** Free space beside the store and the spool. Default 64 MiB. */
  readonly freeDiskBytes: number;
}

/** When a location takes input, or a transport sends. */
export interface Schedule {
  /** The first moment from `now` on at which it is open: `now` itself if it is open, Infinity if it never will be. */
  opensAt(now: number): number;
  /** For a `now` at which it is open, the moment that it closes, or Infinity. */
  closesAt(now: number): number;
}

/** The pipelines of a port or location. A port's maps run inside them: after the receive pipeline, before the send one. */
export interface Pipelines {
  readonly receive: ReceivePipeline;
  readonly send: SendPipeline;
}

interface Port {
  readonly name: string;
  /** Its own application, on a node that runs several. */
  readonly home?: Application;
  readonly twoWay: boolean;
  readonly routeFailedMessages: boolean;
  /** Keep bodies after delivery, for as long as tracking is kept. */
  readonly trackBodies: boolean;
  /** Track written properties as well as promoted ones. */
  readonly trackProperties?: boolean;
}

export interface ReceivePort extends Port {
  /** What becomes of a message whose sender is no party. Unset, it is taken. */
  readonly unknownSenders?: "drop" | "suspend" | undefined;
  readonly locations: readonly ReceiveLocation[];
}

export interface ReceiveLocation {
  readonly name: string;
  readonly enabled: boolean;
  readonly host: string;
  readonly endpoint: ReceiveEndpoint;
  /** What it takes from, if no other location may. */
  readonly source?: Source | undefined;
  /** On a one-way location, `send` is the pass-through. */
  readonly pipelines: Pipelines;
  readonly ordered: boolean;
  readonly issueTickets?: boolean;
  readonly schedule: Schedule | undefined;
}

export type PortState = "unenlisted" | "stopped" | "started";

/** A transport that logs in as each message's sender, with the account that the sender has in an SSO application. */
export interface AffiliateLogin {
  readonly application: string;
  endpointFor(user: string, password: string): SendEndpoint;
}

export interface Transport {
  readonly login?: AffiliateLogin | undefined;
  /** A function on a dynamic port. */
  readonly endpoint: SendEndpoint | ResolveEndpoint;
  readonly retry: { readonly count: number; readonly intervalMs: number };
  readonly schedule: Schedule | undefined;
}

export interface Ordering {
  /** Order is kept for each value of this property, or else across the port. */
  readonly by: string | undefined;
  /** A message that finally fails holds up those behind it. Otherwise it is passed over. */
  readonly stopOnFailure: boolean;
}

export interface SendPort extends Port {
  readonly state: PortState;
  readonly host: string;
  readonly filter: Filter;
  /** From 1 (first) to 10. Default 5. */
  readonly priority: number;
  readonly primary: Transport;
  readonly backup: Transport | undefined;
  /** On a one-way port, `receive` is the pass-through. */
  readonly pipelines: Pipelines;
  readonly ordering: Ordering | undefined;
  /** How many messages one node sends at once. Default 64. */
  readonly concurrency: number;
}

export interface SendPortGroup {
  readonly name: string;
  readonly state: PortState;
  readonly filter: Filter;
  /** Names of send ports. */
  readonly members: readonly string[];
}

export interface BoundOrchestration {
  readonly orchestration: Orchestration;
  /** As on a port. */
  readonly home?: Application;
  /** Unless it is started, its instances wait. Unless it is enlisted, no message starts one. */
  readonly state: PortState;
  readonly host: string;
  /** Further instances wait to start until one has ended. */
  readonly maxInstances: number | undefined;
  /** Names of shapes before which an instance is suspended. */
  readonly breakpoints: readonly string[];
}

/** The physical port that a logical one stands for. */
export interface PortBinding extends PortName {
  readonly kind: "receive port" | "send port" | "group";
  readonly boundTo: string;
}
