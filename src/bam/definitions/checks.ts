import { didYouMean, findingOf, WaybillError, type Finding, type Place } from "../../base/index.ts";
import {
  byName,
  isSameName,
  type Activity,
  type Alert,
  type Column,
  type Condition,
  type Definitions,
  type Dimension,
  type Stage,
  type View,
} from "../model.ts";
import { dialects } from "../reporting/dialects.ts";
import { dimensionLevels, Fields } from "../reporting/fields.ts";

const reserved = ["RecordID", "ActivityID", "IsVisible", "IsComplete", "LastModified"];
const nameForm = /^[\p{L}_][\p{L}\p{N}_ ]{0,99}$/u;
const deepestStage = 20;
const numeric = ["integer", "decimal", "duration"];

interface Typed {
  readonly name: string;
  readonly type: string;
}

/** Gathers what is wrong with one activity or view. */
class Faults {
  readonly findings: Finding[] = [];
  readonly #title: string;
  readonly #at: Place;

  constructor(kind: string, { name, at }: { name: string; at: Place }) {
    this.#title = `${kind} "${name}"`;
    this.#at = at;
    this.names("", [{ name }]);
  }

  add(message: string, symbol?: string): void {
    const code = "bam.bad-definition";
    this.findings.push({ code, kind: "invalid", message: `${this.#title}: ${message}`, symbol, ...this.#at });
  }

  names(kind: string, all: readonly { readonly name: string }[], taken: readonly string[] = []): void {
    const seen = new Set<string>();
    for (const { name } of all) {
      if (!nameForm.test(name))
        this.add(`"${name}" is no name. Use up to 100 letters, digits, spaces and _, and begin with a letter.`, name);
      if (taken.some((word) => isSameName(word, name))) this.add(`${name} is reserved. Rename the ${kind}.`, name);
      if (seen.has(name.toLowerCase())) this.add(`It has the ${kind} ${name} twice. Rename one.`, name);
      seen.add(name.toLowerCase());
    }
  }

  refer(kind: string, name: string, among: readonly Typed[], types?: readonly string[]): void {
    const found = among.find((one) => one.name === name);
    const known = among.map((one) => one.name);
    if (!found) this.add(`There is no ${kind} ${name}. ${didYouMean(name, known) ?? "Add it, or correct it."}`, name);
    else if (types && !types.includes(found.type))
      this.add(`${name} is of the type ${found.type}, where ${types.join(" or ")} is needed.`, name);
  }
}

export function checkActivity(activity: Activity): Finding[] {
  const faults = new Faults("Activity", activity);
  faults.names("item", activity.items, reserved);
  faults.names("index", activity.indexes);
  for (const item of activity.indexes.flatMap(({ items }) => items)) faults.refer("item", item, activity.items);
  return faults.findings;
}

export function checkView(view: View, { items }: Activity): Finding[] {
  const faults = new Faults("View", view);
  const { columns, measures, dimensions, aggregations } = view;
  faults.names("part", [{ name: view.part }]);
  faults.names("column", columns, reserved);
  faults.names("measure", measures);
  faults.names("dimension", dimensions);
  faults.names("aggregation", aggregations);
  if (view.party !== undefined) faults.refer("item", view.party, items, ["text"]);
  for (const column of columns) {
    if (column.type === "duration")
      for (const end of [column.from, column.to]) faults.refer("column", end, columns, ["milestone"]);
    else for (const item of column.items) faults.refer("item", item, items, [column.type]);
  }
  for (const { column } of measures) if (column !== undefined) faults.refer("column", column, columns, numeric);
  for (const dimension of dimensions) checkDimension(dimension, columns, faults);
  for (const { name, ...chosen } of aggregations) {
    const isForeign =
      chosen.measures.some((one) => !byName(measures, one)) ||
      chosen.dimensions.some((one) => !byName(dimensions, one));
    if (isForeign) faults.add(`${name} takes a measure or dimension from another view.`, name);
  }
  return faults.findings;
}

function checkDimension(dimension: Dimension, columns: readonly Column[], faults: Faults): void {
  const flat = (stages: readonly Stage[]): Stage[] => stages.flatMap((stage) => [stage, ...flat(stage.stages)]);
  const needsSome = (parts: readonly unknown[]): void => {
    if (parts.length === 0) faults.add(`The dimension ${dimension.name} is empty.`, dimension.name);
  };
  switch (dimension.kind) {
    case "data":
      for (const column of dimension.columns) faults.refer("column", column, columns);
      return needsSome(dimension.columns);
    case "time":
      faults.refer("column", dimension.column, columns, ["milestone"]);
      return needsSome(dimension.units);
    case "progress":
      if (dimensionLevels(dimension).length > deepestStage)
        faults.add(
          `The stages of ${dimension.name} nest more than ${deepestStage} deep. Use fewer levels.`,
          dimension.name,
        );
      for (const { column } of flat(dimension.stages)) faults.refer("column", column, columns, ["milestone"]);
      return needsSome(dimension.stages);
    case "range":
      faults.refer("column", dimension.column, columns, numeric);
      for (const { name, from = -Infinity, to = Infinity } of dimension.ranges)
        if (from >= to) faults.add(`The range ${name} ends at ${to}, which is not above its beginning.`, name);
      return needsSome(dimension.ranges);
  }
}

/** Throws if an alert's condition cannot be asked of its view. */
export function checkCondition({ where, measure }: Pick<Condition, "where" | "measure">, view: View): void {
  const fields = new Fields(view, dialects.sqlite);
  fields.filter(where, 0, []);
  if (measure !== undefined) fields.measure(measure);
}

/** For a view that has no faults. */
export function checkAlert({ name, at, condition }: Alert, view: View): Finding[] {
  try {
    checkCondition(condition, view);
    return [];
  } catch (error) {
    return [findingOf(alertRefusal(error, name, at))];
  }
}

export function alertRefusal(error: unknown, name: string, at: Place): WaybillError {
  if (!(error instanceof WaybillError)) throw error;
  const message = `The alert ${name} could never fire. ${error.message}`;
  const hint = error.hint ?? "Correct it, or take its AlertInstance out of the file.";
  return new WaybillError(error.code, { message, hint, symbol: name, ...at });
}

/** What an update would lose: it may add items and views, but never drop, rename or retype an item. */
export function lossesBetween(before: Definitions, after: Definitions): string[] {
  return before.activities.flatMap(({ name, items }) => {
    const next = byName(after.activities, name);
    if (next?.name !== name) return [`The activity ${name} would be dropped.`];
    return items.flatMap((item) => {
      const type = next.items.find((one) => one.name === item.name)?.type;
      if (type === item.type) return [];
      return [`${name}.${item.name} would ${type ? `change from ${item.type} to ${type}` : "be dropped or renamed"}.`];
    });
  });
}
