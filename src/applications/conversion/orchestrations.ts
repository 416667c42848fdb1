// Which .odx files become TypeScript, and the settings that then run them as before.
import { builtInAdapters } from "../../adapters/index.ts";
import { blocks, type Finding } from "../../base/index.ts";
import type { Conversion, LogicalPort } from "../../orchestrations/index.ts";
import { decodeText, encodingOfMark } from "../../xml/index.ts";
import type { Library } from "../compile/library.ts";
import type { Scope } from "../compile/scope.ts";
import { Unit } from "../compile/unit.ts";
import type { Outline } from "../orchestrations/outlines.ts";
import { PortBinder } from "../orchestrations/port-binder.ts";
import { childOf, entriesOf, plainOf, settingOf, textOf, type Setting } from "../settings/setting.ts";
import { refusal } from "./bindings.ts";

export interface ConvertedOrchestration extends Outline, Conversion {
  readonly module: string;
}

type Entries = Record<string, Record<string, unknown>>;

export function odxFilesIn({ orchestrations }: Library): Outline[] {
  return orchestrations.all.filter(({ path }) => /\.odx$/i.test(path) && !path.startsWith("../"));
}

/** `staying` has the reasons of those that stay, by path, and gains those that are found here. */
export async function convertOrchestrations(
  library: Library,
  settings: Setting,
  staying: Map<string, readonly Finding[]>,
): Promise<ConvertedOrchestration[]> {
  const { orchestrations, sources } = library;
  const outlines = odxFilesIn(library);
  if (outlines.length === 0) return [];
  const converter = await (await orchestrations.compiler()).converter();
  for (const outline of outlines) {
    const obstacles = staying.get(outline.path) ?? (await obstaclesTo(outline, library, settings));
    if (obstacles.length > 0) staying.set(outline.path, obstacles);
  }
  const moduleOf = (path: string): string | undefined => {
    const module = path.replace(/\.odx$/i, ".ts");
    if (staying.has(path) || !outlines.some((each) => each.path === path)) return undefined;
    return sources.paths().includes(module) ? module.replace(/ts$/, "flow.ts") : module;
  };
  // What one does depends on whether its callees stay, and they stay if it does.
  for (;;) {
    for (const [path] of staying)
      for (const callee of orchestrations.invokedBy(outlines.find((each) => each.path === path)!))
        if (moduleOf(callee.path))
          staying.set(callee.path, [
            refusal(`${path} stays, and an .odx can call or start only another.`, callee.path, callee.line),
          ]);
    const before = staying.size;
    const converted: ConvertedOrchestration[] = [];
    for (const outline of outlines.filter(({ path }) => !staying.has(path))) {
      const { value, findings } = await converter.convert(outline.path, moduleOf);
      if (value) converted.push({ ...outline, ...value, module: moduleOf(outline.path)! });
      else staying.set(outline.path, findings);
    }
    if (staying.size === before) return converted;
  }
}

async function obstaclesTo(
  { path, name, line }: Outline,
  { orchestrations, sources }: Library,
  settings: Setting,
): Promise<Finding[]> {
  const cause = (await orchestrations.compile(path)).findings.find(blocks);
  if (cause) return [{ ...cause, message: `It does not run as it is. ${cause.message}` }];
  const entry = childOf(childOf(settings, "orchestrations"), name);
  const chosen = textOf(entry, "file") ?? orchestrations.find(name, entry?.place.file ?? "")!.path;
  if (chosen !== path) return [refusal(`${chosen} defines ${name} too, and is the one that runs.`, path, line)];
  const profile = sources.paths().find((each) => {
    const bytes = /\.btt$/i.test(each) ? sources.read(each) : undefined;
    return bytes && (encodingOfMark(bytes) ? decodeText(bytes) : bytes.toString()).includes(name);
  });
  return profile
    ? [refusal(`The tracking profile ${profile} names its shapes. Use flow.activity in its place.`, path, line)]
    : [];
}

/** What to lay over `settings`. A port that the designer specified becomes one of waybill.yaml. */
export function settingsFor(
  converted: readonly ConvertedOrchestration[],
  library: Library,
  settings: Setting,
): Setting {
  const listed = entriesOf(childOf(settings, "orchestrations"));
  const isEnlisted = ({ name }: Outline): boolean =>
    listed.has(name) && textOf(listed.get(name), "state") !== "unenlisted";
  const inUse = new Set(library.orchestrations.all.filter(isEnlisted));
  for (const outline of inUse) for (const callee of library.orchestrations.invokedBy(outline)) inUse.add(callee);
  const namesInUse = new Set([...inUse].map(({ name }) => name));
  const stateOf = (outline: Outline): object =>
    isEnlisted(outline)
      ? {}
      : namesInUse.has(outline.name)
        ? listed.has(outline.name)
          ? { state: "started" }
          : {}
        : { state: "unenlisted" };

  const [orchestrations, receivePorts, sendPorts]: [Entries, Entries, Entries] = [{}, {}, {}];
  const taken = new Set(
    ["receivePorts", "sendPorts", "sendPortGroups"].flatMap((key) => [...entriesOf(childOf(settings, key)).keys()]),
  );
  for (const port of entriesOf(childOf(settings, "receivePorts")).values())
    for (const location of entriesOf(childOf(port, "locations")).keys()) taken.add(location);
  const boundIn = ({ name }: Outline): ReadonlyMap<string, Setting> => entriesOf(childOf(listed.get(name), "ports"));
  // In TypeScript a port that is not bound takes any of its own name, which must not be another orchestration's.
  for (const outline of converted)
    for (const { binding, name } of outline.ports)
      if ((binding === "later" || binding === "dynamic") && !boundIn(outline).has(name)) taken.add(name);
  for (const outline of converted) {
    for (const callee of library.orchestrations.invokedBy(outline))
      orchestrations[callee.name] ??= { ...stateOf(callee) };
    const bound = boundIn(outline);
    const ports: Record<string, string> = {};
    for (const port of outline.ports.filter(({ binding, name }) => typeof binding === "object" && !bound.has(name))) {
      const name = taken.has(port.name) ? `${port.owner}.${port.name}` : port.name;
      taken.add((ports[port.name] = name));
      (port.direction === "send" ? sendPorts : receivePorts)[name] = specified(
        port,
        name,
        namesInUse.has(outline.name),
        library,
      );
    }
    orchestrations[outline.name] = { file: outline.module, ...stateOf(outline), ports };
  }
  return settingOf({ receivePorts, sendPorts, orchestrations }, {});
}

/** It is idle while its orchestration is, as it would not have been made before. */
function specified(
  port: LogicalPort,
  name: string,
  isInUse: boolean,
  { adapters = builtInAdapters }: Library,
): Record<string, unknown> {
  const nothing = settingOf({}, {});
  const { made } = new PortBinder(nothing, { sandbox: undefined, adapters } as Scope).bind(
    new Unit(name, name, nothing),
    port,
    {},
    false,
  )!;
  const { locations, ...own } = plainOf(settingOf(made, {})) as { locations?: Entries };
  if (!locations) return { ...own, state: isInUse ? undefined : "unenlisted" };
  return { ...own, locations: { [name]: { ...Object.values(locations)[0], enabled: isInUse ? undefined : false } } };
}
