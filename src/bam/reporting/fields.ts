import { didYouMean, WaybillError } from "../../base/index.ts";
import type { SqlValue } from "../../messagebox/index.ts";
import { parseFilter, type PropertyType, type Test } from "../../messages/index.ts";
import {
  byName,
  distinct,
  durationUnits,
  type Column,
  type Dimension,
  type Measure,
  type Range,
  type Stage,
  type TimeUnit,
  type View,
} from "../model.ts";
import { literal, type Dialect } from "./dialects.ts";

/** Something that a view can be filtered or grouped by: a column, or a level of a dimension. */
export interface Field {
  readonly name: string;
  /** For people, where that is not its name. */
  readonly title?: string;
  readonly type: Column["type"];
  readonly sql: string;
  /** The order of its values, where that is not the alphabet's. */
  readonly members?: readonly string[];
  /** A number that is cheaper to group by, and its value for the rows that have that number. */
  readonly shortcut?: { readonly sql: string; readonly valueSql: (number: string) => string };
}

const outOfRange = "Out of range";

const filterTypes: Readonly<Record<Column["type"], PropertyType>> = {
  text: "text",
  integer: "number",
  decimal: "number",
  duration: "number",
  milestone: "dateTime",
};
const relativeTime = /("(?:[^"]|"")*"|'(?:[^']|'')*')|now(?<=[<>=]\s*now)\b(?:\s*-\s*(\d{1,9})([smhd])\b)?/gi;
const { second: s, minute: m, hour: h, day: d } = durationUnits;
const msBefore1970 = 719_162 * d;

/** A filter has no spaces in its names. */
export function filterName(name: string): string {
  return name.replaceAll(" ", "_");
}

export function filterText(value: string): string {
  return `"${value.replaceAll('"', '""')}"`;
}

/** The names of a dimension's levels, from the coarsest. */
export function dimensionLevels(dimension: Dimension): string[] {
  const parts =
    dimension.kind === "data"
      ? dimension.columns
      : dimension.kind === "time"
        ? dimension.units
        : dimension.kind === "range"
          ? ["range"]
          : Array.from({ length: depthOf(dimension.stages) }, (_, depth) => depth + 1);
  return parts.map((part) => `${dimension.name}.${part}`);
}

/** The same levels, as people are shown them. */
export function levelTitles(dimension: Dimension): string[] {
  const { name, kind } = dimension;
  return dimensionLevels(dimension).map((level, _, all) => {
    const own = level.slice(name.length + 1);
    return all.length === 1 ? name : kind === "progress" ? `${name}, level ${own}` : `${name} by ${own}`;
  });
}

function depthOf(stages: readonly Stage[]): number {
  return Math.max(0, ...stages.map((stage) => 1 + depthOf(stage.stages)));
}

/** Turns the names of one view into SQL over a row of `bam_instances`. */
export class Fields {
  readonly columns: readonly Field[];
  readonly #view: View;
  readonly #dialect: Dialect;
  readonly #all: readonly Field[];

  constructor(view: View, dialect: Dialect) {
    this.#view = view;
    this.#dialect = dialect;
    this.columns = view.columns.map(({ name, type }) => ({ name, type, sql: this.#columnSql(name) }));
    const levels = view.dimensions.map((dimension) => this.levels(dimension));
    // By itself, the name of a dimension means its finest level.
    const finest = view.dimensions.map(({ name }, index) => ({ ...levels[index]!.at(-1)!, name }));
    this.#all = [...this.columns, ...levels.flat(), ...finest, { name: "ActivityID", type: "text", sql: "id" }];
  }

  field(name: string): Field {
    const wanted = filterName(name).toLowerCase();
    const found = this.#all.find((field) => filterName(field.name).toLowerCase() === wanted);
    return found ?? this.#refuse("column or dimension", name, this.#all);
  }

  measure(name: string): Measure & { readonly sql: string } {
    const all = [...this.#view.measures, { name: "Count", aggregate: "count" } satisfies Measure];
    const measure: Measure = byName(all, name) ?? this.#refuse("measure", name, all);
    return { ...measure, sql: measure.column === undefined ? "1" : this.#columnSql(measure.column) };
  }

  levels(dimension: Dimension): Field[] {
    const fields = this.#levelsOf(dimension);
    const titles = levelTitles(dimension);
    return dimensionLevels(dimension).map((name, index) => ({ ...fields[index]!, name, title: titles[index]! }));
  }

  /** A condition for a filter such as `Total > 100 and Received < now-3d`. Its constants are added to `parameters`. */
  filter(where: string | undefined, now: number, parameters: SqlValue[]): string {
    if (!where?.trim()) return "true";
    const text = where.replace(relativeTime, (_, inQuotes?: string, count = 0, unit = "s") => {
      const ms = Number(count) * { s, m, h, d }[String(unit).toLowerCase() as "s"];
      return inQuotes ?? filterText(new Date(Math.max(0, now - ms)).toISOString());
    });
    const groups = parseFilter(text, (name) => ({ key: name, type: filterTypes[this.field(name).type] }));
    const testsOf = (tests: readonly Test[]): string => tests.map((test) => this.#test(test, parameters)).join(" AND ");
    return `(${groups.map(testsOf).join(" OR ")})`;
  }

  #test({ property, operator, type, value }: Test, parameters: SqlValue[]): string {
    const { sql } = this.field(property);
    if (operator === "exists") return `${sql} IS NOT NULL`;
    if (operator === "&")
      throw new WaybillError("filter.syntax", { message: "A filter of activities cannot test bits with &." });
    const comparison = operator === "==" ? "=" : operator;
    if (type === "text") return `lower(${sql}) ${comparison} lower($${parameters.push(String(value))})`;
    return `${sql} ${comparison} ${type === "dateTime" ? Date.parse(String(value)) : Number(value)}`;
  }

  #columnSql(name: string): string {
    const column = byName(this.#view.columns, name)!;
    if (column.type === "duration")
      return `((${this.#columnSql(column.to)} - ${this.#columnSql(column.from)}) / ${durationUnits[column.unit]}.0)`;
    const items = column.items.map((item) => this.#dialect.item({ name: item, type: column.type }));
    return items.length === 1 ? items[0]! : `coalesce(${items.join(", ")})`;
  }

  #levelsOf(dimension: Dimension): Omit<Field, "name">[] {
    switch (dimension.kind) {
      case "data":
        return dimension.columns.map((name) => byName(this.columns, name)!);
      case "time":
        return dimension.units.map((unit) => this.#timeLevel(this.#columnSql(dimension.column), unit));
      case "range":
        return [rangeLevel(this.#columnSql(dimension.column), dimension.ranges)];
      case "progress":
        return dimensionLevels(dimension).map((_, depth) => this.#progressLevel(dimension.stages, depth));
    }
  }

  #timeLevel(time: string, unit: TimeUnit): Omit<Field, "name"> {
    const ms = unit === "minute" ? m : unit === "hour" ? h : d;
    // Counted from the year 1, as division rounds a time before 1970 the wrong way.
    const valueSql = (count: string): string => this.#dialect.period(`(${count} * ${ms} - ${msBefore1970})`, unit);
    const shortcut = { sql: `(${time} + ${msBefore1970}) / ${ms}`, valueSql };
    return { type: "text", sql: this.#dialect.period(time, unit), shortcut };
  }

  /** A row is at the last stage that it has reached, in the order in which they are written. */
  #progressLevel(stages: readonly Stage[], depth: number): Omit<Field, "name"> {
    const paths = (some: readonly Stage[], above: readonly Stage[]): Stage[][] =>
      some.flatMap((stage) => [[...above, stage], ...paths(stage.stages, [...above, stage])]);
    const all = paths(stages, []).map((path) => ({
      column: path.at(-1)!.column,
      as: (path[depth] ?? path.at(-1)!).name,
    }));
    const cases = all.map(({ column, as }) => `WHEN ${this.#columnSql(column)} IS NOT NULL THEN ${literal(as)}`);
    const members = distinct(all, ({ as }) => as).map(({ as }) => as);
    return { type: "text", sql: `CASE ${cases.reverse().join(" ")} END`, members };
  }

  #refuse(kind: string, name: string, known: readonly { readonly name: string }[]): never {
    const names = known.map((one) => filterName(one.name));
    throw new WaybillError("bam.bad-name", {
      message: `${this.#view.name} has no ${kind} ${name}.`,
      hint: didYouMean(name, names) ?? `It has ${names.join(", ")}.`,
      symbol: name,
    });
  }
}

function rangeLevel(value: string, ranges: readonly Range[]): Omit<Field, "name"> {
  const cases = ranges.map(({ name, from, to }) => {
    const tests = [from === undefined ? [] : `${value} >= ${from}`, to === undefined ? [] : `${value} < ${to}`].flat();
    return `WHEN ${tests.join(" AND ") || "true"} THEN ${literal(name)}`;
  });
  const sql = `CASE WHEN ${value} IS NULL THEN NULL ${cases.join(" ")} ELSE ${literal(outOfRange)} END`;
  return { type: "text", sql, members: [...ranges.map(({ name }) => name), outOfRange] };
}
