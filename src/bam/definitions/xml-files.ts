import { XmlWriter, type XmlElement } from "../../xml/index.ts";
import { isSameName } from "../model.ts";
import { rootOf } from "./elements.ts";

const xmlns = "http://schemas.microsoft.com/BizTalkServer/2004/10/BAM";
const order = ["Activity", "View", "Cube"];

/** Several definition files as one. */
export function definitionXmlOf(files: ReadonlyMap<string, Buffer>): string {
  const roots = [...files].map(([path, bytes]) => rootOf(bytes, path, "BAMDefinition"));
  return written(roots, () => true);
}

/** The file without one activity, or without one view and its cubes and alerts. */
export function withoutDefinition(bytes: Buffer, file: string, kind: "Activity" | "View", name: string): Buffer {
  const root = rootOf(bytes, file, "BAMDefinition");
  const gone = root.childrenNamed(kind).filter((element) => isSameName(element.attribute("Name") ?? "", name));
  const ids = new Set(gone.flatMap((element) => [element, ...element.children]).map((one) => one.attribute("ID")));
  const refersToGone = (element: XmlElement): boolean =>
    ids.has(element.attribute("ActivityViewRef") ?? element.child("ViewRef")?.text.trim() ?? "");
  return Buffer.from(written([root], (element) => !gone.includes(element) && !refersToGone(element)));
}

/** The layout of the workbook's pivot tables, under Extension, is left out. */
function written(roots: readonly XmlElement[], stays: (element: XmlElement) => boolean): string {
  const xml = new XmlWriter({ indent: "  " }).declaration().start("BAMDefinition", { xmlns });
  for (const local of order)
    for (const element of roots.flatMap((root) => root.childrenNamed(local)).filter(stays))
      xml.copy(element, foreign(element));
  const alerts = roots.flatMap((root) => root.child("Alerts")?.children ?? []).filter(stays);
  if (alerts.length > 0) {
    xml.start("Alerts");
    for (const element of alerts) xml.copy(element, foreign(element));
    xml.end();
  }
  return `${xml.end().take()}\n`;
}

function foreign(element: XmlElement): [string, string][] {
  return [...element.namespaces()].filter(([prefix]) => prefix !== "");
}
