// The logging libraries that BizTalk projects use. Each writes to Waybill's log, which needs none of their configuration.
import type { Logger } from "../../base/index.ts";
import { newGuid } from "../library/guids.ts";
import { each, nothing, optional, overloads } from "../library/members.ts";
import { Table } from "../runtime/collections.ts";
import { DotNetException } from "../runtime/exceptions.ts";
import { formatComposite, toText } from "../runtime/text.ts";
import { bound, type Members, type TypeDefinition } from "../types/definition.ts";

type Level = keyof Logger;

/** It is plain data, so an orchestration can keep it across a wait. */
interface NamedLogger {
  readonly typeName: string;
  readonly name: string;
}

function entry(level: Level, textOf: (...values: never[]) => string, result: () => unknown = nothing): Members[string] {
  return bound(({ log }) => ({ name }: NamedLogger, ...values: never[]) => {
    log?.[level]({ from: "csharp", source: name || undefined }, textOf(...values));
    return result();
  });
}

const withCause = (message: unknown, cause: unknown = null): string =>
  cause === null ? toText(message) : `${toText(message)} ${toText(cause)}`;

/** None of these libraries lets a wrong format fail its caller. */
function formatted(format: string | null, values: unknown[] | null): string {
  if (!format || !values?.length) return format ?? "";
  try {
    return formatComposite(format, values, null);
  } catch (error) {
    if (!(error instanceof DotNetException)) throw error;
    return [format, ...values.map((value) => toText(value))].join(" ");
  }
}

const loggerOf =
  (typeName: string) =>
  (...names: unknown[]): NamedLogger => ({ typeName, name: toText(names.at(-1) ?? "") });

const levels = Object.entries({ Debug: "debug", Info: "info", Warn: "warn", Error: "error", Fatal: "error" } as const);
const format = "string format, params object[] args";
const serializable = "log4net.Ext.Serializable.SLog";
const properties = "log4net.helpers.PropertiesCollectionEx";

function gettingLoggers(type: string): Members {
  const lists = ["string name", "Type type", "string repository, string name", "string repository, Type type"];
  return overloads(
    lists.map((list) => `static ${type} GetLogger(${list})`),
    loggerOf(type),
  );
}

const threadProperties = bound(() => {
  const table = new Table();
  return () => table;
});

const log4net: readonly TypeDefinition[] = [
  {
    name: "log4net.ILog",
    kind: "interface",
    members: each(levels, ([name, level]) => ({
      ...optional(`void ${name}`, ["object message"], ["Exception exception"], entry(level, withCause)),
      [`void ${name}Format(${format})`]: entry(level, formatted),
      [`bool Is${name}Enabled`]: () => true,
    })),
  },
  { name: "log4net.LogManager", members: gettingLoggers("log4net.ILog") },
  ...["Xml", "Basic"].map((kind) => ({
    name: `log4net.Config.${kind}Configurator`,
    members: { "static void Configure()": nothing },
  })),
  ...["Thread", "LogicalThread", "Global"].map((scope) => ({
    name: `log4net.${scope}Context`,
    members: { "static Hashtable Properties": threadProperties },
  })),
  // The Deployment Framework's additions, which an orchestration can hold.
  {
    name: serializable,
    supertypes: ["log4net.ILog"],
    members: {
      "new()": loggerOf(serializable),
      ...optional("void RegistryConfigurator", [], ["string"], nothing),
      ...each(levels, ([name, level]) => ({
        ...optional(
          `void ${name}`,
          [`${properties} properties`, "object message"],
          ["Exception exception"],
          entry(level, (_: object, message: unknown, cause?: unknown) => withCause(message, cause)),
        ),
        [`void ${name}Format(${properties} properties, ${format})`]: entry(
          level,
          (_: object, text: string, values: unknown[]) => formatted(text, values),
        ),
      })),
    },
  },
  { name: `${serializable}Manager`, members: gettingLoggers(serializable) },
  {
    name: properties,
    members: {
      "new()": () => ({ table: new Table() }),
      ...overloads(
        ["void Set(string! key, object value)", "set object this[string]"],
        ({ table }: { table: Table }, key: string, value: unknown) => table.set(key, value),
      ),
      "object this[string]": ({ table }: { table: Table }, key: string) => table.get(key) ?? null,
    },
  },
  // It only names a logger, and the log says already which orchestration or port wrote an entry.
  { name: "log4net.helpers.CallersTypeName", members: { "static string Name": () => "" } },
];

const nlog: readonly TypeDefinition[] = [
  {
    name: "NLog.ILogger",
    kind: "interface",
    members: each([["Trace", "debug"] as const, ...levels], ([name, level]) => ({
      [`void ${name}(object value)`]: entry(level, withCause),
      [`void ${name}(${format})`]: entry(level, formatted),
      [`void ${name}(Exception exception, ${format})`]: entry(
        level,
        (cause: unknown, text: string, values: unknown[]) => withCause(formatted(text, values), cause),
      ),
      [`bool Is${name}Enabled`]: () => true,
    })),
  },
  { name: "NLog.Logger", supertypes: ["NLog.ILogger"] },
  {
    name: "NLog.LogManager",
    members: overloads(
      ["static NLog.Logger GetLogger(string name)", "static NLog.Logger GetCurrentClassLogger()"],
      loggerOf("NLog.Logger"),
    ),
  },
];

const instrumentation = "Microsoft.BizTalk.CAT.BestPractices.Framework.Instrumentation";
const provider = `${instrumentation}.IComponentTraceProvider`;
const listed = (values: unknown[] | null): string => (values ?? []).map((value) => toText(value)).join(", ");

// Its source is often in a project, and calls Windows' event tracing.
const traceManager: readonly TypeDefinition[] = [
  {
    name: `${instrumentation}.TraceManager`,
    supplants: "name",
    members: each("Custom Pipeline Workflow DataAccess Map Service Rules Tracking".split(" "), (name) => ({
      [`static ${provider} ${name}Component`]: () => loggerOf(provider)(`${name}Component`),
    })),
  },
  {
    name: provider,
    kind: "interface",
    supplants: "name",
    members: {
      "Guid TraceIn(params object[] inParameters)": entry(
        "debug",
        (values: unknown[]) => `TRACEIN: ${listed(values)}`,
        newGuid,
      ),
      "void TraceOut(Guid callToken, params object[] outParameters)": entry(
        "debug",
        (_: unknown, values: unknown[]) => `TRACEOUT: ${listed(values)}`,
      ),
      ...each(
        Object.entries({ Details: "debug", Info: "info", Warning: "warn", Error: "error" } as const),
        ([name, level]) => ({
          [`void Trace${name}(${format})`]: entry(level, formatted),
          [`void Trace${name}(Func<string>! provider)`]: entry(level, (text: () => string) => toText(text())),
        }),
      ),
      ...overloads(
        ["", ", bool", ", Guid", ", bool, Guid"].map((more) => `void TraceError(Exception ex${more})`),
        entry("error", (cause: unknown) => toText(cause)),
      ),
      "long TraceStartScope(string scope, params object[] parameters)": entry(
        "debug",
        (scope: string) => `START -> ${scope}`,
        () => BigInt(Math.floor(performance.now())),
      ),
      ...optional(
        "void TraceEndScope",
        ["string scope", "long started"],
        ["Guid callToken"],
        entry(
          "debug",
          (scope: string, started: bigint) => `END <- ${scope}: ${BigInt(Math.floor(performance.now())) - started}ms`,
        ),
      ),
    },
  },
];

export const loggingTypes: readonly TypeDefinition[] = [...log4net, ...nlog, ...traceManager];
