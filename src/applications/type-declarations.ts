import { blocks, describeFinding, WaybillError } from "../base/index.ts";
import { loadSchemaTools } from "../schemas/index.ts";
import { openLibrary } from "./open-library.ts";
import { settingsFile } from "./settings/files.ts";
import { childOf, entriesOf, textOf } from "./settings/setting.ts";

export const declarationsFile = "waybill-env.d.ts";

/** The types of an application's messages and maps, as TypeScript that teaches them to the `waybill` library. */
export async function typeDeclarations(folder: string): Promise<string> {
  const { library, sources, settings, findings } = await openLibrary(folder);
  // A map may need these types before it can be built.
  const fault = findings.find((finding) => blocks(finding) && !finding.message.startsWith("Map "));
  if (fault) throw new WaybillError(fault.code, { message: describeFinding(fault) });
  const { typesFromJsonSchema, typesFromXsd } = await loadSchemaTools();
  const declared = entriesOf(childOf(settings, "messages"));

  const modules = [...library.messages].map(([name, { messageType, format }], place) => {
    const schema = textOf(declared.get(name), "schema");
    const root = format === "xml" ? library.schemas.catalog.byMessageType(messageType)?.root : undefined;
    const path = format === "json" && schema !== undefined ? sources.findFile(schema, settingsFile) : undefined;
    const text = root ? typesFromXsd([root]) : path === undefined ? "" : typesFromJsonSchema(sources, path, name);
    const namespace = /^[A-Za-z_]\w*$/.test(name) ? `${name}Schema` : `Schema${place}`;
    const first = /^export \w+ (\S+)/m.exec(text)?.[1];
    const declarations = text.replace(/^\/\/.*\s+/, "").replace(/^(?=.)/gm, "  ");
    return {
      member: `${JSON.stringify(name)}: ${first === undefined ? 'import("waybill").Untyped' : `${namespace}.${first}`};`,
      text: first === undefined ? [] : [`declare namespace ${namespace} {\n${declarations}}\n`],
    };
  });
  const maps = [...entriesOf(childOf(settings, "maps"))].map(
    ([name, map]) =>
      `${JSON.stringify(name)}: ${textOf(map, "to") === undefined ? "string" : JSON.stringify(textOf(map, "to"))};`,
  );
  const interfaceOf = (name: string, members: readonly string[]): string =>
    [`  interface ${name} {`, ...members.map((member) => `    ${member}`), "  }"].join("\n");
  const interfaces = [
    interfaceOf(
      "Messages",
      modules.map(({ member }) => member),
    ),
    interfaceOf("Maps", maps),
  ];
  return [
    '// Made by `waybill types`, and kept current by `waybill dev`. Change the schemas, not this file.\nimport "waybill";\n',
    ...modules.flatMap(({ text }) => text),
    `declare module "waybill" {\n${interfaces.join("\n")}\n}\n`,
  ].join("\n");
}
