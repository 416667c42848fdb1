import { AsyncLocalStorage } from "node:async_hooks";
import {
  reportActivity,
  WaybillError,
  type ActivityLog,
  type ActivityReport,
  type ActivityValue,
} from "../../base/index.ts";
import {
  bound,
  dateKinds,
  DateTime,
  DateTimeOffset,
  dbNull,
  DotNetException,
  toText,
  type TypeDefinition,
} from "../../dotnet/index.ts";

type Members = NonNullable<TypeDefinition["members"]>;
type Text = string | null;

const namespace = "Microsoft.BizTalk.Bam.EventObservation";

/** BizTalk's BAM API for C#. Every kind of stream writes to the step or pipeline run that calls it, and commits with that. */
export class EventStreams {
  /** Compiled code can report. Until then nothing pays for knowing which run it is in. */
  isUsed = false;
  readonly #logs = new AsyncLocalStorage<ActivityLog>();

  during<T>(log: ActivityLog, work: () => T): T {
    return this.isUsed ? this.#logs.run(log, work) : work();
  }

  get types(): TypeDefinition[] {
    const base = `${namespace}.EventStream`;
    const stream = (name: string, constructors: readonly string[]): TypeDefinition => {
      const typeName = `${namespace}.${name}`;
      const members = Object.fromEntries(constructors.map((signature) => [signature, () => ({ typeName })]));
      return { name: typeName, supertypes: [base], members };
    };
    const connected = ["new(string connectionString, int flushThreshold)"];
    return [
      { name: base, members: { ...this.#members(""), "void Flush()": () => {} } },
      stream("DirectEventStream", connected),
      stream("BufferedEventStream", connected),
      stream("MessagingEventStream", ["new()"]),
      { name: `${namespace}.OrchestrationEventStream`, members: this.#members("static ") },
    ];
  }

  #members(modifier: "static " | ""): Members {
    const member = <Values extends unknown[]>(reportOf: (...values: Values) => ActivityReport): Members[string] =>
      bound(() => {
        this.isUsed = true;
        return (...given: unknown[]) => {
          const [activity, id, ...values] = modifier ? given : given.slice(1);
          const report = reportOf(...(values as Values));
          reportActivity(this.#log(), needed(activity, "activityName"), needed(id, "activityID"), report);
        };
      });
    const signature = (name: string, more = ""): string =>
      `${modifier}void ${name}(string activityName, string activityID${more})`;
    const reference = ", string referenceType, string referenceName, string referenceData";
    const addReference = member((type: Text, name: Text, data: Text, longData?: Text) => ({
      reference: {
        type: needed(type, "referenceType"),
        name: name ?? "",
        data: data ?? "",
        longData: longData ?? undefined,
      },
    }));
    return {
      [signature("BeginActivity")]: member(() => ({ begin: true })),
      [signature("EndActivity")]: member(() => ({ end: true })),
      [signature("UpdateActivity", ", params object[] data")]: member((data: unknown[] | null) => ({
        set: pairsOf(data ?? []),
      })),
      [signature("EnableContinuation", ", string continuationToken")]: member((token: Text) => ({
        continuation: needed(token, "continuationToken"),
      })),
      [signature("AddRelatedActivity", ", string relatedActivityName, string relatedTraceID")]: member(
        (activity: Text, id: Text) => ({
          related: { activity: needed(activity, "relatedActivityName"), id: needed(id, "relatedTraceID") },
        }),
      ),
      [signature("AddReference", reference)]: addReference,
      [signature("AddReference", `${reference}, string longReferenceData`)]: addReference,
    };
  }

  #log(): ActivityLog {
    const log = this.#logs.getStore();
    if (log) return log;
    throw new WaybillError("bam.nowhere-to-write", {
      message: "This code writes to a BAM event stream, which only an orchestration or a port can store.",
      hint: "Run it in a node, with `waybill dev` or `waybill run`.",
    });
  }
}

function needed(value: unknown, parameter: string): string {
  if (typeof value === "string" && value !== "") return value;
  throw new DotNetException(
    "System.ArgumentNullException",
    `Value cannot be null or empty.\nParameter name: ${parameter}`,
  );
}

function pairsOf(data: readonly unknown[]): Record<string, ActivityValue> {
  if (data.length % 2 !== 0)
    throw new DotNetException("System.ArgumentException", "UpdateActivity takes names and values in pairs.");
  return Object.fromEntries(data.flatMap((name, at) => (at % 2 === 0 ? [[toText(name), plain(data[at + 1])]] : [])));
}

/** As in BizTalk, a time that does not say its kind is taken as UTC. */
function plain(value: unknown): ActivityValue {
  if (value instanceof DateTimeOffset) return new Date(value.utc.epochMs);
  if (value instanceof DateTime) return new Date((value.kind === dateKinds.Local ? value.toUtc() : value).epochMs);
  if (value === null || value === dbNull) return null;
  return typeof value === "number" || typeof value === "boolean" ? value : toText(value);
}
