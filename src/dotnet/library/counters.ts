import { List } from "../runtime/collections.ts";
import { enumOf, type TypeDefinition } from "../types/definition.ts";
import { fields, nothing, optional, overloads } from "./members.ts";

interface Counter {
  readonly CategoryName: string;
  readonly CounterName: string;
  readonly InstanceName: string;
}

const namespace = "System.Diagnostics";

/** Windows' performance counters. Here they count within one process, and need no category to be made first. */
export function counterTypes(): TypeDefinition[] {
  const values = new Map<string, bigint>();
  const keyOf = (self: Counter): string => JSON.stringify([self.CategoryName, self.CounterName, self.InstanceName]);
  const valueOf = (self: Counter): bigint => values.get(keyOf(self)) ?? 0n;
  const set = (self: Counter, value: bigint): bigint => values.set(keyOf(self), value).get(keyOf(self))!;
  const add = (self: Counter, amount: bigint): bigint => set(self, valueOf(self) + amount);
  const counter = (CategoryName = "", CounterName = "", instance: unknown = ""): Counter => ({
    CategoryName,
    CounterName,
    InstanceName: typeof instance === "string" ? instance : "",
  });
  const kinds = `NumberOfItems32 NumberOfItems64 RateOfCountsPerSecond32 RateOfCountsPerSecond64 AverageTimer32 AverageBase
    AverageCount64 CounterDelta32 CounterDelta64 ElapsedTime RawFraction RawBase`;
  return [
    {
      name: `${namespace}.PerformanceCounter`,
      supertypes: ["IDisposable"],
      members: {
        ...overloads(
          ["", "string, string, bool", "string, string, string, bool"].map((list) => `new(${list})`),
          counter,
        ),
        ...fields("string", "CategoryName CounterName InstanceName"),
        ...overloads(["set bool ReadOnly", "set string MachineName", "void Close()"], nothing),
        "set PerformanceCounterInstanceLifetime InstanceLifetime": nothing,
        "long RawValue": valueOf,
        "set long RawValue": set,
        "long Increment()": (self: Counter) => add(self, 1n),
        "long Decrement()": (self: Counter) => add(self, -1n),
        "long IncrementBy(long value)": add,
        "void RemoveInstance()": (self: Counter) => values.delete(keyOf(self)),
      },
    },
    {
      name: `${namespace}.PerformanceCounterCategory`,
      members: {
        ...overloads(["static bool Exists(string)", "static bool CounterExists(string, string)"], () => true),
        "static void Delete(string)": nothing,
        "static PerformanceCounterCategory Create(string, string, PerformanceCounterCategoryType, CounterCreationDataCollection)":
          () => ({}),
      },
    },
    {
      name: `${namespace}.CounterCreationData`,
      members: {
        ...optional(
          "new",
          [],
          ["string", "string", "PerformanceCounterType"],
          (CounterName = "", CounterHelp = "", CounterType = 0) => ({
            CounterName,
            CounterHelp,
            CounterType,
          }),
        ),
        ...fields("string", "CounterName CounterHelp"),
        ...fields("PerformanceCounterType", "CounterType"),
      },
    },
    {
      name: `${namespace}.CounterCreationDataCollection`,
      supertypes: ["List<CounterCreationData>"],
      members: { "new()": () => new List() },
    },
    enumOf(`${namespace}.PerformanceCounterType`, kinds.replace(/\s+/g, " ")),
    enumOf(`${namespace}.PerformanceCounterCategoryType`, "SingleInstance MultiInstance"),
    enumOf(`${namespace}.PerformanceCounterInstanceLifetime`, "Global Process"),
  ];
}
