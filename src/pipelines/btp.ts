import { WaybillError, type Place, type Sources } from "../base/index.ts";
import { parseElement, xsiNamespace, type XmlElement } from "../xml/index.ts";
import { bareTypeName, stageOrder, type GivenSetting, type Plan, type PlannedComponent } from "./plan.ts";

/** Reads a pipeline that BizTalk's designer saved. */
export function readBtp(sources: Sources, path: string): Plan {
  const root = parseElement(sources.read(path), { file: path });
  const stages = root.child("Stages")?.childrenNamed("Stage");
  if (!root.is("Document") || !stages) throw badBtp(root, "This is not a pipeline: it has no Document with Stages.");
  const policy = root.attribute("PolicyFilePath") ?? "";
  const hasReceiveStage = stages.some((stage) => stageOrder.receive.includes(stageIdOf(stage)));
  const direction = /receive/i.test(policy) || (!/transmit/i.test(policy) && hasReceiveStage) ? "receive" : "send";

  const components = stages.flatMap((stage) =>
    (stage.child("Components")?.childrenNamed("Component") ?? []).map((component): PlannedComponent => {
      const name = bareTypeName(component.child("Name")?.text ?? "");
      if (name === "") throw badBtp(component, "A component has no Name.");
      const stageId = stageIdOf(stage);
      if (!stageOrder[direction].includes(stageId)) {
        throw badBtp(stage, `${name} stands in the stage "${stageId}", which a ${direction} pipeline does not have.`);
      }
      const settings = (component.child("Properties")?.childrenNamed("Property") ?? []).map((property) => {
        const value = property.child("Value");
        const typed = value && typedValue(value.text, value.attribute("type", xsiNamespace)?.split(":").at(-1));
        return {
          name: property.attribute("Name") ?? "",
          value: typed,
          from: path,
          place: property.place,
          isBizTalk: true,
        };
      });
      return { name, stageId, settings, place: component.place };
    }),
  );
  const order = ({ stageId }: PlannedComponent): number => stageOrder[direction].indexOf(stageId!);
  components.sort((one, other) => order(one) - order(other));
  return { name: sources.typeOf(path)?.fullName ?? path, direction, components };
}

/** The COM variant types that a binding file marks values with. */
const variantTypes: Readonly<Record<string, string>> = { 2: "int", 3: "int", 11: "boolean", 18: "int", 19: "int" };

/** The components that a binding file's `ReceivePipelineData` or `SendPipelineData` lists, with their overrides. */
export function readPipelineData(data: string, from: string, place: Place): PlannedComponent[] {
  if (data.trim() === "") return [];
  return parseData(data, place)
    .descendants("Stage")
    .flatMap((stage) =>
      stage.descendants("Component").map((component) => {
        const settings = (component.child("Properties")?.children ?? []).map((property): GivenSetting => {
          const value = typedValue(property.text, variantTypes[property.attribute("vt") ?? ""]);
          return { name: property.local, value, from, place, isBizTalk: true };
        });
        return { name: bareTypeName(component.attribute("Name") ?? ""), stageId: stageIdOf(stage), settings, place };
      }),
    );
}

function parseData(data: string, place: Place): XmlElement {
  try {
    return parseElement(data.trim());
  } catch (cause) {
    if (!(cause instanceof WaybillError)) throw cause;
    const message = `The pipeline's settings are not well-formed XML. ${cause.message}`;
    throw new WaybillError("pipeline.bad-data", { message, hint: "Export the bindings again.", cause, ...place });
  }
}

/** Text that is not of its stated type stays text, for the setting to refuse by name. */
function typedValue(text: string, type = "string"): string | number | boolean {
  const trimmed = text.trim().toLowerCase();
  if (type === "boolean" && /^(true|false|-?1|0)$/.test(trimmed)) return trimmed !== "false" && trimmed !== "0";
  return /int$|short$/i.test(type) && /^-?\d+$/.test(trimmed) ? Number(trimmed) : text;
}

function stageIdOf(stage: XmlElement): string {
  return (stage.attribute("CategoryId") ?? "").replace("{", "").slice(0, 8).toLowerCase();
}

function badBtp(element: XmlElement, message: string): WaybillError {
  return new WaybillError("pipeline.bad-file", { message, hint: "Save it again from the designer.", ...element.place });
}
