import type { Changes, Claim, Delivery, SqlValue } from "../../messagebox/index.ts";
import { activityColumns, linkColumns, linksOf } from "../sql/activities.ts";

/**
 * `Changes` as flat lists of column values and one run of bytes, which cross to the database's thread at a third of the
 * cost of objects.
 */
export interface PackedChanges {
  readonly now: number;
  /** id, kept, header, length of its share of `bytes` */
  readonly messages: SqlValue[];
  /** How many of those, at the end, replace a message. */
  readonly replaced: number;
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly bodyReferences: SqlValue[];
  readonly addedDeliveries: SqlValue[];
  readonly changedDeliveries: SqlValue[];
  readonly endedDeliveries: SqlValue[];
  readonly lanes: SqlValue[];
  readonly endedLanes: readonly string[];
  readonly keys: SqlValue[];
  readonly removedKeys: readonly string[];
  readonly addedSubscriptions: SqlValue[];
  readonly removedSubscriptions: SqlValue[];
  readonly events: SqlValue[];
  readonly activities: SqlValue[];
  readonly activityLinks: SqlValue[];
  readonly opened: number;
  readonly closed: number;
  readonly claims: readonly Claim[];
}

const [activityCells, linkCells] = [Object.values(activityColumns), Object.values(linkColumns)];

export function packChanges(changes: Changes): PackedChanges {
  const written = changes.messages.concat(changes.replacedMessages);
  const bytes = Buffer.allocUnsafeSlow(written.reduce((sum, message) => sum + message.bytes.length, 0));
  const bodyReferences: SqlValue[] = [];
  let offset = 0;
  const messages = pack(written, (message, values) => {
    values.push(message.id, Number(message.kept), message.header, message.bytes.length);
    bytes.set(message.bytes, offset);
    offset += message.bytes.length;
    for (const body of message.bodies) bodyReferences.push(body, message.id);
  });
  return {
    now: changes.now,
    messages,
    replaced: changes.replacedMessages.length,
    bytes,
    bodyReferences,
    addedDeliveries: pack(changes.addedDeliveries, packDelivery),
    changedDeliveries: pack(changes.changedDeliveries, packDelivery),
    endedDeliveries: pack(changes.endedDeliveries, (ended, values) => values.push(ended.messageId, ended.ordinal)),
    lanes: pack(changes.lanes, (lane, values) =>
      values.push(lane.id, lane.queue, lane.owner, lane.wakeAt, lane.tail, lane.pending),
    ),
    endedLanes: changes.endedLanes,
    keys: pack(changes.keys, (row, values) => values.push(row.key, row.target, row.expiresAt)),
    removedKeys: changes.removedKeys,
    addedSubscriptions: pack(changes.addedSubscriptions, ({ key, lane }, values) => values.push(key, lane)),
    removedSubscriptions: pack(changes.removedSubscriptions, ({ key, lane }, values) => values.push(key, lane)),
    events: pack(changes.events, ({ messageId, kind, service, detail }, values) =>
      values.push(messageId, kind, service, detail ? JSON.stringify(detail) : null),
    ),
    activities: pack(changes.activities, (row, values) => {
      for (const [, valueOf] of activityCells) values.push(valueOf(row, changes.now));
    }),
    activityLinks: pack(linksOf(changes.activities), (row, values) => {
      for (const [, valueOf] of linkCells) values.push(valueOf(row, changes.now));
    }),
    opened: changes.addedDeliveries.length,
    closed: changes.endedDeliveries.length,
    claims: changes.claims,
  };
}

function packDelivery(row: Delivery, values: SqlValue[]): void {
  values.push(row.queue, row.owner, row.dueAt, row.key, row.lane, row.position, row.interruptions);
  values.push(row.progress && JSON.stringify(row.progress), row.cause, row.reason, row.messageId, row.ordinal);
}

function pack<Row>(rows: readonly Row[], add: (row: Row, values: SqlValue[]) => void): SqlValue[] {
  const values: SqlValue[] = [];
  for (const row of rows) add(row, values);
  return values;
}
