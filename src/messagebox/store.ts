import type { ActivityChange } from "./activities.ts";
import type { Database } from "./database.ts";
import type {
  Delivery,
  DeliveryRef,
  DeliveryStatus,
  KeyRecord,
  Lane,
  MessageRecord,
  NewMessageRecord,
  SubscriptionRecord,
} from "./records.ts";
import type { TrackedEvent, TrackingEvent } from "./tracking.ts";

/**
 * What the message box needs of a database. A store holds SQL and no decisions. Its failures are `WaybillError`s whose
 * code starts with `store.`.
 */
export interface Store {
  /** For people: it holds no password. */
  readonly address: string;
  /** The folder whose free space the store depends on, if it is on this machine. */
  readonly folder: string | undefined;
  readonly bodies: BodyStore;
  readonly deployments: DeploymentStore;
  readonly reports: Reports;
  readonly upkeep: Upkeep;
  /** For the services that keep tables of their own beside the message box. */
  readonly database: Database;
  /**
   * Call before serving. A store that admits one server refuses a second, and ends the sessions that the last one left.
   */
  admitServer(): Promise<void>;
  openSession(id: string, node: NodeDescription): Promise<Session>;
  /** Commits a batch that holds no leases, such as an operator's. */
  commit(batch: Batch): Promise<void>;
  /** Tells other nodes that these queues have work. It is a hint, sent after the commit, and may be lost. */
  notify(queues: Iterable<string>): void;
  close(): Promise<void>;
}

export interface NodeDescription {
  readonly name: string;
  /** Empty if it runs every host. */
  readonly hosts: readonly string[];
}

/** One life of a node. Leases and roles belong to it, and end with it. It has one batch in flight. */
export interface Session {
  readonly id: string;
  /**
   * Resolves once the batch is durable, with the deliveries that it claimed. It rejects with
   * - `store.fenced` if the session has been ended,
   * - `store.moved` if the deployment is no longer `turn.version`,
   * - `store.contended` if another batch holds the lock of a subscription that this one changes but did not ask to lock,
   * - `store.unknown` if the batch may or may not have committed: call `settle`;
   * and after any other error nothing was written.
   */
  commit(batch: Batch, turn: Turn): Promise<readonly Claimed[]>;
  /** Bars a batch of unknown outcome from committing later, then gives its claims, or undefined if it did not commit. */
  settle(batchNumber: number): Promise<readonly Claimed[] | undefined>;
  /** Says that the node is alive, without waiting behind its commits. Rejects with `store.fenced` if it was ended. */
  beat(): Promise<Pulse>;
  /** Ends the sessions that have been silent this long by the store's clock, frees their work, and gives their names. */
  takeOver(silentMs: number): Promise<readonly string[]>;
  /** True if this session holds the role, which only one can. */
  acquireRole(role: string): Promise<boolean>;
  releaseRole(role: string): Promise<void>;
  /** `wake` gets the queues of each notification. What is missed is found by the next beat. */
  listen(wake: (queues: readonly string[]) => void): void;
  /** Ends the session, and frees what it still holds. */
  close(): Promise<void>;
}

export interface Turn {
  /** Rises with each batch of the session. */
  readonly batchNumber: number;
  /** The deployment that the batch was routed by. */
  readonly version: number;
}

export interface Pulse {
  /** The store's clock. */
  readonly now: number;
  readonly version: number;
  /** When the first unleased work of each queue is due. */
  readonly due: readonly { readonly queue: string; readonly dueAt: number }[];
  /** Read after `due`. */
  readonly sessions: readonly string[];
}

/** One transaction: take the locks, read what they guard, decide in memory, write the net result, then claim. */
export interface Batch {
  readonly locks: Locks;
  /** Called at most once, and must not use the store. If it throws, nothing is written and its error is passed on. */
  readonly decide: (locked: Locked) => Changes | Promise<Changes>;
}

/** Taken in this order, after the session and the deployment. A key is locked whether or not its row exists. */
export interface Locks {
  readonly keys: readonly string[];
  /** Correlation keys, locked together with `keys`. */
  readonly subscriptions: readonly string[];
  /** The lanes that the keys and subscriptions name are locked with these. */
  readonly lanes: readonly string[];
  readonly deliveries: readonly DeliveryRef[];
}

/** Those of the locked rows that exist, read after all the locks were held. */
export interface Locked {
  readonly keys: readonly KeyRecord[];
  readonly subscriptions: readonly SubscriptionRecord[];
  readonly lanes: readonly LockedLane[];
  readonly deliveries: readonly Delivery[];
}

export interface LockedLane extends Lane {
  /** The lowest position that it holds. */
  readonly head: number | null;
}

/** No row is named twice. */
export interface Changes {
  /** The time of the events, and the time by which claimed work is due. */
  readonly now: number;
  readonly messages: readonly NewMessageRecord[];
  /** The new states of instances. */
  readonly replacedMessages: readonly NewMessageRecord[];
  readonly addedDeliveries: readonly Delivery[];
  readonly changedDeliveries: readonly Delivery[];
  /** A message goes, now or at the next sweep, with its last delivery, unless it is kept. */
  readonly endedDeliveries: readonly DeliveryRef[];
  /** New or changed. */
  readonly lanes: readonly Lane[];
  readonly endedLanes: readonly string[];
  /** New or changed. */
  readonly keys: readonly KeyRecord[];
  readonly removedKeys: readonly string[];
  readonly addedSubscriptions: readonly SubscriptionRecord[];
  readonly removedSubscriptions: readonly SubscriptionRecord[];
  readonly events: readonly TrackingEvent[];
  readonly activities: readonly ActivityChange[];
  readonly claims: readonly Claim[];
}

/** Leases up to `limit` due deliveries, oldest first: those outside lanes, then the heads of lanes. It skips what is locked. */
export interface Claim {
  readonly queue: string;
  readonly limit: number;
}

export interface Claimed {
  /** The queue of the claim. For the head of a lane this may differ from the delivery's own. */
  readonly queue: string;
  readonly delivery: Delivery;
  readonly message: MessageRecord;
}

/** Large bodies, written in chunks before the commit that reveals them. */
export interface BodyStore {
  /** The body is safe from sweeping until a message refers to it, it is abandoned, or its session ends. */
  begin(bodyId: string, sessionId: string): Promise<void>;
  writeChunk(bodyId: string, index: number, bytes: Buffer): Promise<void>;
  readChunk(bodyId: string, index: number): Promise<Buffer | undefined>;
  abandon(bodyId: string): Promise<void>;
}

export interface Deployment {
  /** Rises with each change to the store's applications. */
  readonly version: number;
  /** Of the bundle that it brought, if any. */
  readonly hash: string;
  /** The applications, as JSON. */
  readonly manifest: string;
}

export interface NewDeployment extends Deployment {
  /** What changed and who did it, as JSON. It outlives the manifest. */
  readonly note: string;
}

export interface LoggedDeployment extends Omit<NewDeployment, "manifest"> {
  readonly at: number;
  /** Its manifest has not been collected. */
  readonly kept: boolean;
}

/** Read while no batch can commit, so only what a deployment has to know. */
export interface DeploymentState {
  /** Deliveries that are not suspended, by queue. */
  readonly unfinished: () => Promise<readonly QueueCount[]>;
  readonly instances: DeploymentStore["instances"];
}

export interface InstanceCount extends QueueCount {
  readonly version: number;
}

export interface QueueCount {
  readonly queue: string;
  readonly count: number;
}

export interface DeploymentStore {
  current(): Promise<Deployment | undefined>;
  get(version: number): Promise<Deployment | undefined>;
  /** Those that have not been collected, oldest first. */
  history(): Promise<readonly Deployment[]>;
  /** Every deployment there has been, oldest first. */
  log(): Promise<readonly LoggedDeployment[]>;
  /** The instances of orchestrations, suspended or not, by the deployment that they run. It reads every one. */
  readonly instances: () => Promise<readonly InstanceCount[]>;
  files(hash: string): Promise<Map<string, Buffer>>;
  /** Call it before `deploy`, so that traffic does not wait for the files to be written. */
  storeBundle(hash: string, files: ReadonlyMap<string, Buffer>): Promise<void>;
  /** Makes it the current one unless `check` throws. False if its version is not the next. */
  deploy(deployment: NewDeployment, check: (state: DeploymentState) => Promise<void> | void): Promise<boolean>;
  /** Drops the manifests of `versions`, and the older bundles that are not in use, which it counts. */
  collect(versions: readonly number[], inUse: readonly string[], storedBefore: number): Promise<number>;
}

export interface DeliveryQuery {
  readonly status?: DeliveryStatus | undefined;
  readonly messageId?: string | undefined;
  readonly messageIds?: readonly string[] | undefined;
  /** The port, location or orchestration, in any letter case. */
  readonly service?: string | undefined;
  readonly cause?: string | undefined;
  /** Rows come in the order of their ids, from after this one. */
  readonly after?: DeliveryRef | undefined;
  readonly limit: number;
}

export interface ListedDelivery extends Delivery {
  readonly header: string;
  /** For a delivery in a lane: whether it is first, and when the lane is due. */
  readonly isHead: boolean;
  readonly laneWakeAt: number | null;
}

/** The deliveries of one queue that have one status and, if they are suspended, one cause. */
export interface Tally extends QueueCount {
  readonly status: DeliveryStatus;
  readonly cause: string | null;
  /** The id of the oldest message and, if they are suspended, of the newest. */
  readonly first: string;
  readonly last: string | null;
  /** One of the reasons. */
  readonly reason: string | null;
}

export interface Books {
  /** Deliveries ever made, and ever ended. */
  readonly opened: number;
  readonly closed: number;
  readonly held: Readonly<Record<DeliveryStatus, number>>;
  readonly trackingEvents: number;
  readonly storeBytes: number;
  /** Each broken rule, with how many rows break it and one of them. */
  readonly faults: readonly { readonly rule: string; readonly count: number; readonly example: string }[];
}

export interface Inbox extends Pick<Lane, "tail" | "pending"> {
  readonly unread: readonly Unread[];
}

export type Unread = Omit<Claimed, "queue">;

export interface Reports {
  deliveries(query: DeliveryQuery): Promise<readonly ListedDelivery[]>;
  message(id: string): Promise<MessageRecord | undefined>;
  /** The oldest messages behind the head of a lane, or with `key` those that matched that subscription. */
  inbox(lane: string, limit: number, key?: string): Promise<readonly Unread[]>;
  /** Many lanes at once, each with all its messages, or with none if it has more than `limit`. */
  inboxes(lanes: readonly string[], limit: number): Promise<ReadonlyMap<string, Inbox>>;
  events(messageId: string): Promise<readonly TrackedEvent[]>;
  /** It may be read in steps, and so not all be from one moment. */
  backlog(only?: "suspended"): Promise<readonly Tally[]>;
  /** All from one moment. */
  books(): Promise<Books>;
}

/** Each call is one small step, so that traffic flows between them. */
export interface Upkeep {
  /** Removes some expired receipts and unreferenced messages and bodies. True if there may be more. */
  sweep(now: number): Promise<boolean>;
  /**
   * Looks at the next messages after the id `after`, and purges the tracking and kept bodies of those that ended before
   * `cutoff`. Gives the id to go on from, or undefined at the end.
   */
  purge(cutoff: number, after: string): Promise<string | undefined>;
}
