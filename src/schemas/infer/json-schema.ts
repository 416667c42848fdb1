import { groupBy } from "../../base/index.ts";
import { xsdTypeOf } from "./value-type.ts";

export function jsonSchemaOf(sample: unknown, title: string): string {
  return `${JSON.stringify({ $schema: "https://json-schema.org/draft/2020-12/schema", title, ...describe([sample]) }, undefined, 2)}\n`;
}

/** A schema for all the values that stand in one place. */
function describe(values: readonly unknown[]): object {
  const byType = groupBy(values, (value) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value));
  // Nothing is known of what has only ever been null.
  if (values.every((value) => value === null)) return {};
  const types = [...byType.keys()].sort((a, b) => Number(a === "null") - Number(b === "null"));
  const objects = byType.get("object") as object[] | undefined;
  const arrays = byType.get("array") as unknown[][] | undefined;
  const strings = byType.get("string") as string[] | undefined;
  return {
    type: types.length === 1 ? types[0] : types,
    format: strings && formatOf(strings),
    ...(objects && describeObjects(objects)),
    items: arrays && describe(arrays.flat()),
  };
}

function describeObjects(objects: readonly object[]): object {
  const entries = [
    ...groupBy(
      objects.flatMap((object): [string, unknown][] => Object.entries(object)),
      ([key]) => key,
    ),
  ];
  return {
    properties: Object.fromEntries(entries.map(([key, pairs]) => [key, describe(pairs.map(([, value]) => value))])),
    required: entries.filter(([, pairs]) => pairs.length === objects.length).map(([key]) => key),
  };
}

function formatOf(strings: readonly string[]): string | undefined {
  const { builtIn } = xsdTypeOf(strings);
  if (builtIn === "date" && strings.every((text) => text.length === "2024-12-31".length)) return "date";
  return builtIn === "dateTime" && strings.every((text) => /^\d.*(Z|[+-]\d\d:\d\d)$/.test(text))
    ? "date-time"
    : undefined;
}
