import { memorySources, utf16 } from "../../applications/test-support/memory-sources.ts";
import { defaultLimits, silentLogger, type Services } from "../../base/index.ts";
import { SchemaLoader } from "../../schemas/index.ts";
import { MapCompiler, type MapRun, type MessageMap } from "../index.ts";
import { mapText, schemaText, type Drawing } from "./drawing.ts";

export interface Project extends Drawing {
  /** Outlines, as `schemaText` takes them. */
  readonly from?: string;
  readonly to?: string;
  readonly files?: Record<string, string | Buffer>;
  readonly standIns?: Record<string, unknown>;
  readonly services?: Services;
}

export function filesOf(project: Project) {
  const { from = "S{A}", to = "T{X}", files } = project;
  return { "source.xsd": schemaText(from), "target.xsd": schemaText(to), "map.btm": utf16(mapText(project)), ...files };
}

export function compilerOf(project: Project) {
  const sources = memorySources(filesOf(project));
  const standIns = new Map(Object.entries(project.standIns ?? {}).map(([key, value]) => [key, async () => value]));
  return new MapCompiler({ sources, loader: new SchemaLoader(sources), standIns, services: project.services });
}

export const compile = (project: Project) => compilerOf(project).compile("map.btm");

export async function mapOf(project: Project) {
  const { value, findings } = await compile(project);
  if (!value) throw new Error(findings.map(({ message }) => message).join("\n"));
  return value;
}

export async function resultsOf(map: MessageMap, inputs: readonly (string | Buffer)[], run: Partial<MapRun> = {}) {
  const buffers = inputs.map((input) => Buffer.from(input));
  return (await map.transform(buffers, { limits: defaultLimits, log: silentLogger, ...run })).map(String);
}

/** The result, with each empty element written as `<a/>`. */
export async function mapped(project: Project, input: string, run?: Partial<MapRun>) {
  const [result] = await resultsOf(await mapOf(project), [input], run);
  return result!.replaceAll(" />", "/>").replace(/<([\w:]+)([^<>]*)(?<!\/)><\/\1>/g, "<$1$2/>");
}
