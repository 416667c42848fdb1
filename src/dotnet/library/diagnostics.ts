import { hostname } from "node:os";
import type { Logger } from "../../base/index.ts";
import { formatComposite, toText } from "../runtime/text.ts";
import { TimeSpan } from "../runtime/time-span.ts";
import { bound, type Members, type Ref, type TypeDefinition } from "../types/definition.ts";
import { each, fields, nothing, optional, overloads } from "./members.ts";

type Level = keyof Logger;
const entryTypes = { Error: 1, Warning: 2, Information: 4, SuccessAudit: 8, FailureAudit: 16 };

/** A member that writes to Waybill's log. */
function logging(level: Level, textOf: (...values: never[]) => string | undefined): Members[string] {
  return bound(({ log }) => (...values: unknown[]) => {
    const text = log && textOf(...(values as never[]));
    if (text !== undefined) log![level]({ from: "csharp" }, text);
  });
}

const formatted = (format: string, values: unknown[]): string => formatComposite(format, values, null);
const categorized = (value: unknown, category?: string): string => (category ? `${category}: ` : "") + toText(value);

function writing(level: Level): Members {
  return each(["Write", "WriteLine"], (name) => ({
    ...optional(`static void ${name}`, ["object"], ["string category"], logging(level, categorized)),
    ...optional(
      `static void ${name}If`,
      ["bool", "object"],
      ["string category"],
      logging(level, (holds: boolean, value: unknown, category?: string) =>
        holds ? categorized(value, category) : undefined,
      ),
    ),
  }));
}

const tracing: Members = {
  ...writing("debug"),
  ...optional(
    "static void Assert",
    ["bool"],
    ["string", "string"],
    logging("debug", (holds: boolean, message = "") => (holds ? undefined : `Assertion failed. ${message}`)),
  ),
  ...overloads(["static void Flush()", "static void Indent()", "static void Unindent()"], nothing),
};

function writeEntry(
  log: Logger | undefined,
  source: string | null,
  message: string | null,
  type = entryTypes.Information,
): void {
  const level =
    type === entryTypes.Error
      ? "error"
      : type === entryTypes.Warning || type === entryTypes.FailureAudit
        ? "warn"
        : "info";
  log?.[level]({ from: "csharp", source }, message ?? "");
}

const entryDetails = ["EventLogEntryType type", "int eventID", "short category"];

interface Watch {
  elapsedMs: number;
  startedAt: number | undefined;
}

const elapsedMs = ({ elapsedMs: earlier, startedAt }: Watch): number =>
  earlier + (startedAt === undefined ? 0 : performance.now() - startedAt);
const watch = (isRunning: boolean, earlier = 0): Watch => ({
  elapsedMs: earlier,
  startedAt: isRunning ? performance.now() : undefined,
});

export const diagnosticTypes: readonly TypeDefinition[] = [
  {
    name: "System.Console",
    members: {
      "static void WriteLine()": nothing,
      ...each(["Write", "WriteLine"], (name) => ({
        [`static void ${name}(object)`]: logging("debug", categorized),
        [`static void ${name}(string! format, object, params object[])`]: logging(
          "debug",
          (format: string, first: unknown, rest: unknown[]) => formatted(format, [first, ...rest]),
        ),
      })),
    },
  },
  {
    name: "System.Diagnostics.Debug",
    members: {
      ...tracing,
      "static void WriteLine(string! format, params object[])": logging("debug", formatted),
      "static void Print(string)": logging("debug", categorized),
    },
  },
  {
    name: "System.Diagnostics.Trace",
    members: {
      ...tracing,
      ...each(Object.entries({ Information: "info", Warning: "warn", Error: "error" } as const), ([name, level]) => ({
        [`static void Trace${name}(string)`]: logging(level, categorized),
        [`static void Trace${name}(string! format, params object[])`]: logging(level, formatted),
      })),
    },
  },
  {
    name: "System.Diagnostics.EventLog",
    supertypes: ["IDisposable"],
    members: {
      ...optional(
        "new",
        [],
        ["string logName", "string machineName", "string source"],
        (Log = "", _machine = "", Source = "") => ({ Log, Source }),
      ),
      ...fields("string", "Log Source"),
      ...optional(
        "static void WriteEntry",
        ["string source", "string message"],
        entryDetails,
        bound(({ log }) => writeEntry.bind(null, log)),
      ),
      ...optional(
        "void WriteEntry",
        ["string message"],
        entryDetails,
        bound(
          ({ log }) =>
            (self: { Source: string }, message: string, type?: number) =>
              writeEntry(log, self.Source, message, type),
        ),
      ),
      "static bool SourceExists(string)": () => true,
      ...overloads(["static void CreateEventSource(string, string)", "void Close()"], nothing),
    },
  },
  { name: "System.Diagnostics.EventLogEntryType", values: entryTypes },
  {
    name: "System.Diagnostics.Stopwatch",
    members: {
      "new()": () => watch(false),
      "static Stopwatch StartNew()": () => watch(true),
      "void Start()": (self: Watch) => Object.assign(self, watch(true, elapsedMs(self))),
      "void Stop()": (self: Watch) => Object.assign(self, watch(false, elapsedMs(self))),
      "void Reset()": (self: Watch) => Object.assign(self, watch(false)),
      "void Restart()": (self: Watch) => Object.assign(self, watch(true)),
      "long ElapsedMilliseconds": (self: Watch) => BigInt(Math.floor(elapsedMs(self))),
      "TimeSpan Elapsed": (self: Watch) => new TimeSpan(BigInt(Math.floor(elapsedMs(self) * 1e4))),
    },
  },
  {
    name: "System.Environment",
    members: {
      "static string NewLine": () => "\r\n",
      "static string MachineName": hostname,
      "static int TickCount": bound(
        ({ clock }) =>
          () =>
            clock.now() | 0,
      ),
    },
  },
  {
    name: "System.Threading.Thread",
    members: {
      "int ManagedThreadId": () => 1,
      // Compiled code runs in a worker, under a time limit.
      ...overloads(["static void Sleep(int)", "static void Sleep(TimeSpan)"], (wait: number | TimeSpan) =>
        Atomics.wait(
          new Int32Array(new SharedArrayBuffer(4)),
          0,
          0,
          wait instanceof TimeSpan ? Number(wait.ticks) / 1e4 : wait,
        ),
      ),
    },
  },
  {
    name: "System.Threading.Interlocked",
    members: each(Object.entries({ Increment: 1, Decrement: -1 }), ([name, step]) => ({
      [`static int ${name}(ref int)`]: (counter: Ref<number>) => (counter.value = (counter.value + step) | 0),
      [`static long ${name}(ref long)`]: (counter: Ref<bigint>) =>
        (counter.value = BigInt.asIntN(64, counter.value + BigInt(step))),
    })),
  },
];
