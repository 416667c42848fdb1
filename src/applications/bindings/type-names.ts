import { systemProperties } from "../../messages/index.ts";
import { writtenParts } from "../outline.ts";
import { childOf, leavesOf, textOf, type Setting } from "../settings/setting.ts";
import { namespaceOf, parseTypeName } from "../sources/project-index.ts";

const systemKeys: ReadonlySet<string> = new Set(systemProperties.map(({ key }) => key));
const typeKeys = ["pipeline", "replyPipeline", "maps", "replyMaps"];
const schemaInData = /(?<![\w.])([\w.]+)(?:\+\w+)?, *[^,<>]+, *Version=/g;
const propertyInFilter = /(?:^| and | or )([\w.]+\.\w+) /g;

/** The .NET names that a binding file uses. A property is given as `Namespace.*`, as its schema's own name is not written. */
export function typeNamesIn(bindings: Setting): string[] {
  return [...writtenParts(bindings)].flatMap(([{ kind, name }, part]) => {
    if (kind === "orchestration") return name;
    const found = (key: string, form: RegExp): string[] =>
      Array.from((textOf(part, key) ?? "").matchAll(form), ([, written]) => written!);
    const types = typeKeys.flatMap((key) => (childOf(part, key) ? leavesOf(childOf(part, key)!) : []));
    return [
      ...types.map(([, { value }]) => parseTypeName(String(value as string)).fullName),
      ...["pipelineData", "replyPipelineData"].flatMap((key) => found(key, schemaInData)),
      ...found("filter", propertyInFilter)
        .filter((property) => !systemKeys.has(property))
        .map((property) => `${namespaceOf(property)}.*`),
    ];
  });
}
