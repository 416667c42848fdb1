import type { XmlElement } from "../../xml/index.ts";
import {
  defaultKeepMs,
  durationUnits,
  timeUnits,
  type Activity,
  type Column,
  type Definitions,
  type Dimension,
  type ItemType,
  type Measure,
  type Stage,
  type View,
} from "../model.ts";
import { faultIn, meaningOf, numberIn, required, rootOf } from "./elements.ts";
import { readAlerts } from "./xml-alerts.ts";

export const sqlTypes: Readonly<Record<string, ItemType>> = {
  nvarchar: "text",
  int: "integer",
  float: "decimal",
  datetime: "milestone",
};
const functions: Readonly<Record<string, Measure["aggregate"]>> = {
  count: "count",
  sum: "sum",
  avg: "average",
  min: "minimum",
  max: "maximum",
};
const sameWords = <T extends string>(words: readonly T[]): Record<string, T> =>
  Object.fromEntries(words.map((word) => [word, word]));

/** Reads the XML that BizTalk's Excel add-in exports. It throws at the first fault. */
export function readDefinitionXml(bytes: Buffer, file: string): Definitions {
  const root = rootOf(bytes, file, "BAMDefinition");
  const reader = new DefinitionReader(root);
  const activities = root.childrenNamed("Activity").map((element) => reader.activity(element));
  const parts = root.childrenNamed("View").flatMap((view) => view.childrenNamed("ActivityView"));
  const views = new Map(parts.map((part) => [part, reader.view(part)]));
  for (const cube of root.childrenNamed("Cube")) reader.partOf(cube);
  const alerts = readAlerts(root, (element) => {
    const part = reader.partOf(element);
    const view = views.get(part);
    if (view) return view;
    throw faultIn(part, "This ActivityView stands outside any View.", "Move it into one, or export the file again.");
  });
  return { activities, views: [...views.values()], alerts };
}

/** The file refers by id, and the model by name. */
class DefinitionReader {
  readonly #root: XmlElement;
  readonly #byId = new Map<string, XmlElement>();

  constructor(root: XmlElement) {
    this.#root = root;
    for (const element of root.descendants()) this.#byId.set(`${element.local} ${element.attribute("ID")}`, element);
  }

  activity(element: XmlElement): Activity {
    return {
      name: required(element, "Name"),
      at: element.place,
      items: element.childrenNamed("Checkpoint").map((item) => ({ name: required(item, "Name"), type: typeOf(item) })),
      indexes: element.childrenNamed("Index").map((index) => ({
        name: required(index, "Name"),
        items: this.#names(index, "CheckpointRef", "Checkpoint"),
      })),
      keepMs: defaultKeepMs,
    };
  }

  view(part: XmlElement): View {
    const cubes = this.#root.childrenNamed("Cube").filter((cube) => this.partOf(cube) === part);
    const inCubes = (local: string): XmlElement[] => cubes.flatMap((cube) => cube.childrenNamed(local));
    return {
      name: required(part.parent!, "Name"),
      at: part.place,
      activity: required(this.#find(part, required(part, "ActivityRef"), ["Activity"]), "Name"),
      part: required(part, "Name"),
      columns: [
        ...part.childrenNamed("Alias").map((alias) => this.#alias(alias)),
        ...part.childrenNamed("Duration").map((duration) => this.#duration(duration)),
      ],
      measures: inCubes("Measure").map((measure) => this.#measure(measure)),
      dimensions: cubes.flatMap((cube) => cube.children.flatMap((child) => this.#dimension(child) ?? [])),
      aggregations: inCubes("RealTimeAggregation").map((element) => ({
        name: required(element, "Name"),
        measures: this.#names(element, "MeasureRef", "Measure"),
        dimensions: this.#names(element, "DimensionRef", ...dimensionElements),
        windowMs: durationUnits.day,
      })),
      roles: [],
      accounts: [],
    };
  }

  /** The ActivityView that a Cube or a ViewAlert is about. */
  partOf(element: XmlElement): XmlElement {
    const viewIn = (one: XmlElement): string | undefined =>
      one.attribute("ActivityViewRef") ?? one.child("ActivityViewRef")?.text;
    const holder = viewIn(element) === undefined ? (this.#cubeOf(element) ?? element) : element;
    const view = viewIn(holder);
    if (view !== undefined) return this.#find(holder, view, ["ActivityView"]);
    throw faultIn(holder, `${holder.local} has no ActivityViewRef.`, "Add it, or export the file again.");
  }

  #cubeOf(alert: XmlElement): XmlElement | undefined {
    const [cube, aggregation] = [alert.child("CubeRef"), alert.child("RtaRef")];
    if (cube) return this.#find(cube, cube.text, ["Cube"]);
    return aggregation && this.#find(aggregation, aggregation.text, ["RealTimeAggregation"]).parent;
  }

  #alias(alias: XmlElement): Column {
    const items = alias.childrenNamed("CheckpointRef").map((ref) => this.#find(ref, ref.text, ["Checkpoint"]));
    if (!items[0]) throw faultIn(alias, "An Alias needs a CheckpointRef.");
    return {
      name: required(alias, "Name"),
      type: typeOf(items[0]),
      items: items.map((item) => required(item, "Name")),
    };
  }

  #duration(element: XmlElement): Column {
    const [from, to] = ["FromAliasRef", "ToAliasRef"].map((ref) => this.#names(element, ref, "Alias")[0]);
    if (!from || !to) throw faultIn(element, "A Duration needs a FromAliasRef and a ToAliasRef.");
    const units = sameWords(["second", "minute", "hour", "day"] as const);
    const unit = meaningOf(element, required(element, "TimeResolution"), units);
    return { name: required(element, "Name"), type: "duration", from, to, unit };
  }

  #measure(element: XmlElement): Measure {
    const aggregate = meaningOf(element, required(element, "AggregationFunction"), functions);
    const column = aggregate === "count" ? undefined : this.#column(element, "AliasRef");
    return { name: required(element, "Name"), aggregate, column };
  }

  #dimension(element: XmlElement): Dimension | undefined {
    if (!dimensionElements.includes(element.local)) return undefined;
    const name = required(element, "Name");
    if (element.is("DataDimension"))
      return { name, kind: "data", columns: this.#names(element, "LevelAliasRef", "Alias", "Duration") };
    if (element.is("ProgressDimension")) return { name, kind: "progress", stages: this.#stages(element) };
    if (element.is("TimeDimension")) {
      const units = element.childrenNamed("TimeLevel").map((one) => meaningOf(one, one.text, sameWords(timeUnits)));
      return { name, kind: "time", column: this.#column(element, "TimeStampAliasRef"), units };
    }
    const ranges = element.childrenNamed("Range").map((range) => {
      const [from, to] = [range.attribute("From"), range.attribute("To")].map((text) =>
        text === undefined ? undefined : numberIn(range, text),
      );
      return { name: required(range, "Name"), from, to };
    });
    return { name, kind: "range", column: this.#column(element, "NumericAliasRef"), ranges };
  }

  #stages(parent: XmlElement): Stage[] {
    return parent.childrenNamed("ProgressStage").map((stage) => ({
      name: required(stage, "Name"),
      column: this.#column(stage, "TimeStampAliasRef"),
      stages: this.#stages(stage),
    }));
  }

  #column(element: XmlElement, attribute: string): string {
    return required(this.#find(element, required(element, attribute), ["Alias", "Duration"]), "Name");
  }

  #names(parent: XmlElement, reference: string, ...kinds: readonly string[]): string[] {
    return parent.childrenNamed(reference).map((ref) => required(this.#find(ref, ref.text, kinds), "Name"));
  }

  #find(from: XmlElement, id: string, kinds: readonly string[]): XmlElement {
    const found = kinds.map((kind) => this.#byId.get(`${kind} ${id.trim()}`)).find(Boolean);
    if (found) return found;
    throw faultIn(from, `No ${kinds.join(" or ")} has the ID ${id.trim()}.`, "Correct it, or export the file again.");
  }
}

const dimensionElements = ["DataDimension", "TimeDimension", "NumericRangeDimension", "ProgressDimension"];

function typeOf(checkpoint: XmlElement): ItemType {
  return meaningOf(checkpoint, required(checkpoint, "DataType"), sqlTypes);
}
