import type { XmlElement } from "../../xml/index.ts";
import { byName, durationUnits, type Alert, type Comparison, type View } from "../model.ts";
import { dimensionLevels, filterName, filterText } from "../reporting/fields.ts";
import { alertRefusal } from "./checks.ts";
import { faultIn, meaningOf, numberIn, required } from "./elements.ts";

const comparisons: Readonly<Record<string, Comparison>> = {
  "=": "==",
  "<>": "!=",
  "!=": "!=",
  "<": "<",
  "<=": "<=",
  ">": ">",
  ">=": ">=",
};
const windowUnits = { ...durationUnits, week: 7 * durationUnits.day };

export function readAlerts(root: XmlElement, viewOf: (viewAlert: XmlElement) => View): Alert[] {
  return (root.child("Alerts")?.descendants("AlertInstance") ?? []).map((element) => {
    try {
      return alertOf(element, viewOf(element.parent!));
    } catch (error) {
      throw alertRefusal(error, required(element, "Name"), element.place);
    }
  });
}

function alertOf(element: XmlElement, view: View): Alert {
  const threshold = element.descendants("Threshold")[0];
  const window = element.descendants("TimeWindow").find(isEnabled);
  const tests = threshold
    ? [...element.descendants("SlicerDimension").flatMap((slicer) => sliceOf(slicer, view)), ...within(window, view)]
    : [element.descendants("Filter").map(testOf).join(" ")];
  return {
    name: required(element, "Name"),
    at: element.place,
    message: element.child("Message")?.text.trim() ?? "",
    enabled: isEnabled(element),
    condition: {
      view: view.name,
      activity: view.activity,
      where: tests.join(" and ") || undefined,
      measure: threshold && required(threshold, "Name"),
    },
    threshold: threshold && {
      operator: meaningOf(threshold, required(threshold, "Condition"), comparisons),
      value: numberIn(threshold, required(threshold, "Value")),
    },
    subscriptions: element.descendants("Subscription").map((one) => ({
      type: meaningOf(one, required(one, "Type"), { email: "email", file: "file" } as const),
      account: one.child("UserName")?.text.trim() ?? "",
      address: one.child("Address")?.text.trim(),
    })),
  };
}

function isEnabled(element: XmlElement): boolean {
  return !/^\s*(false|0)\s*$/i.test(element.attribute("Enabled") ?? "");
}

/** `Logic` joins a filter to the one before it. */
function testOf(filter: XmlElement, index: number): string {
  const joint = index === 0 ? "" : meaningOf(filter, required(filter, "Logic"), { and: "and ", or: "or " });
  const operator = meaningOf(filter, required(filter, "Condition"), comparisons);
  return `${joint}${filterName(required(filter, "Field"))} ${operator} ${filterText(required(filter, "Value"))}`;
}

/** A level gives a member as its text or, for ranges and stages, as its name. */
function sliceOf(slicer: XmlElement, view: View): string[] {
  const dimension = byName(view.dimensions, required(slicer, "Name"));
  if (!dimension) throw faultIn(slicer, `The view has no dimension ${slicer.attribute("Name")}.`);
  const names = dimensionLevels(dimension);
  const levels = slicer.childrenNamed("Level").filter((level) => !/^\(all\)$/i.test(level.attribute("Name") ?? ""));
  if (dimension.kind === "time" && levels.length > 0) throw faultIn(slicer, "It slices by a fixed time.");
  return levels.slice(0, names.length).map((level, depth) => {
    return `${filterName(names[depth]!)} == ${filterText(level.text.trim() || required(level, "Name"))}`;
  });
}

function within(window: XmlElement | undefined, view: View): string[] {
  const length = window?.child("TimeWindowDuration");
  if (!window || !length) return [];
  const dimension = byName(view.dimensions, required(window, "TimeDimension"));
  if (dimension?.kind !== "time") throw faultIn(window, "Its window names no time dimension of the view.");
  const ms = numberIn(length, length.text) * meaningOf(length, required(length, "Unit"), windowUnits);
  return [`${filterName(dimension.column)} >= now-${ms / 1_000}s`];
}
