/** A value for an item of a BAM activity. A milestone takes a `Date` or ISO 8601 text. */
export type ActivityValue = string | number | boolean | Date | null | undefined;

/** A link from an activity to a document, such as `{ type: "DocumentUrl", name: "Invoice", data: "https://…" }`. */
export interface ActivityReference {
  readonly type: string;
  readonly name: string;
  readonly data: string;
  readonly longData?: string | undefined;
}

/** What to record of one instance of a BAM activity. */
export interface ActivityReport {
  readonly begin?: boolean | undefined;
  /** Values by item. An item that is null or left out stays as it is. */
  readonly set?: Readonly<Record<string, ActivityValue>> | undefined;
  /** A token under which others report on the same instance. It completes once they too have ended. */
  readonly continuation?: string | undefined;
  readonly related?: { readonly activity: string; readonly id: string } | undefined;
  readonly reference?: ActivityReference | undefined;
  readonly end?: boolean | undefined;
}

export interface ActivityEvent extends ActivityReport {
  readonly activity: string;
  /** Of the instance, or a continuation token. */
  readonly id: string;
}

/** Gathers what one run of a pipeline or one step reports, until it is committed. */
export interface ActivityLog {
  activities?: ActivityEvent[] | undefined;
}

export interface ActivityTools {
  /** Reports on an instance of a BAM activity. It is stored in the commit that stores this step or message. */
  activity(this: void, name: string, id: string | number, report: ActivityReport): void;
}

export function reportActivity(log: ActivityLog, activity: string, id: string | number, report: ActivityReport): void {
  // A copy, as the caller may go on to change its object.
  (log.activities ??= []).push({ ...report, set: report.set && { ...report.set }, activity, id: String(id ?? "") });
}
