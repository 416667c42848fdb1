import type { TrackingEvent } from "./tracking.ts";

/** A change to the row of one BAM activity instance or continuation token. Changes merge in any order, so none is read back. */
export interface ActivityChange {
  readonly activity: string;
  readonly id: string;
  begins: boolean;
  ends: boolean;
  /** It has handed out a token. */
  continues: boolean;
  /** It is a token that this id has handed out. */
  parent: string | null;
  readonly values: Record<string, string | number>;
  /** The ids of the messages and instances that reported on it. */
  readonly messages: string[];
  readonly links: ActivityLink[];
}

export interface ActivityLink {
  readonly type: string;
  readonly name: string;
  readonly data: string;
  readonly longData: string | null;
}

/** The changes of a batch, merged to one for each row. They are in the order of their keys, so two nodes never deadlock. */
export function netActivityChanges(events: readonly Pick<TrackingEvent, "activities">[]): ActivityChange[] {
  const rows = new Map<string, ActivityChange>();
  for (const { activities } of events) {
    if (!activities) continue;
    for (const change of activities) {
      const key = `${change.activity}\n${change.id}`;
      const earlier = rows.get(key);
      rows.set(key, earlier ? merged(earlier, change) : change);
    }
  }
  return [...rows.keys()].sort().map((key) => rows.get(key)!);
}

function merged(earlier: ActivityChange, later: ActivityChange): ActivityChange {
  return {
    ...earlier,
    begins: earlier.begins || later.begins,
    ends: earlier.ends || later.ends,
    continues: earlier.continues || later.continues,
    parent: later.parent ?? earlier.parent,
    values: { ...earlier.values, ...later.values },
    messages: [...new Set([...earlier.messages, ...later.messages])],
    links: [...earlier.links, ...later.links],
  };
}
