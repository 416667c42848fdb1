import { isMap, parseDocument } from "yaml";
import { blocks, describeFinding, WaybillError, type Finding } from "../../../base/index.ts";
import { decodeText } from "../../../xml/index.ts";
import { surveyFolder, type CheckOptions, type Survey } from "../../check/check-folder.ts";
import { ApplicationFolder } from "../../folder.ts";
import { findSettingsFile, settingsFile } from "../../settings/files.ts";
import { faultIn } from "../parts.ts";
import { adapterStubs } from "./adapters.ts";
import { componentStubs } from "./components.ts";
import { Overlay } from "./overlay.ts";
import { classStubs, functoidStubs } from "./stand-ins.ts";
import type { Stub } from "./stub.ts";

export interface StubPlan {
  /** By path. All are new, but for waybill.yaml, which has gained their names. */
  readonly files: ReadonlyMap<string, string>;
  /** About what was not written. */
  readonly notes: readonly string[];
}

const folders = { standIns: "stand-ins", components: "components", adapters: "adapters" } as const;

/** A module for each missing class, functoid, component and adapter and, with `env`, that environment's overlay. */
export async function planStubs(options: CheckOptions): Promise<StubPlan> {
  const { env } = options;
  if (env !== undefined && !/^[\p{L}\w][\p{L}\w. -]*$/u.test(env))
    throw new WaybillError("settings.bad-env", {
      message: "The name of an environment is a word, such as prod.",
      blame: "usage",
    });
  const { workspace } = new ApplicationFolder({ ...options, env: undefined });
  const existing = env && findSettingsFile(workspace.sources, env);
  const isKnown = env !== undefined && (existing !== undefined || workspace.carried.knows(env));
  const survey = await surveyFolder({ ...options, env: isKnown ? env : undefined });

  const files = filesOf(stubsIn(survey), survey);
  if (env === undefined) return { files, notes: [] };
  if (existing) return { files, notes: [`${existing} is there already, and stays as it is.`] };
  const [assembly, ...others] = survey.assemblies;
  if (others.length > 0)
    return { files, notes: ["The binding files conflict. For an overlay, choose one with --bindings."] };
  const overlay =
    assembly?.review && new Overlay(assembly, survey.library.adapters ?? [], survey.folder.workspace.variables);
  if (!overlay || overlay.isEmpty)
    return {
      files,
      notes: ["There is no path, address or secret to replace, so no overlay is written. Leave out --env."],
    };
  return { files: files.set(`waybill.${env}.yaml`, overlay.textFor(env)), notes: [] };
}

function stubsIn({ findings, assemblies, library: { sources }, folder }: Survey): Stub[] {
  const ofParts = assemblies.flatMap(({ review }) => [...(review?.byUnit.values() ?? [])].flat());
  const faults: Finding[] = [...[...findings.values()].flat(), ...ofParts.flatMap((finding) => faultIn(finding) ?? [])];
  return [
    ...classStubs(faults, sources),
    ...functoidStubs(faults),
    ...componentStubs(faults, sources),
    ...adapterStubs(faults, folder.bindingFiles, folder.workspace),
  ];
}

function filesOf(stubs: readonly Stub[], { folder: { workspace } }: Survey): Map<string, string> {
  const settingsPath = findSettingsFile(workspace.sources);
  const fault = settingsPath && workspace.yaml(settingsPath).findings.find(blocks);
  if (fault) throw new WaybillError(fault.code, { message: describeFinding(fault) });
  const settings = parseDocument(settingsPath ? decodeText(workspace.tree.read(settingsPath)) : "");
  const files = new Map<string, string>();
  const taken = new Set<string>();
  for (const { collection, key, text } of stubs) {
    const entries = settings.get(collection);
    // A functoid's id may be written as a number.
    if (isMap(entries) && entries.items.some((entry) => String(entry.key) === key)) continue;
    const stem = `${folders[collection]}/${key
      .replace(/[^\p{L}\w.-]+/gu, "-")
      .replace(/^\.+|\.+$/g, "")
      .slice(-120)}`;
    let path = `${stem}.ts`;
    for (let count = 2; taken.has(path.toLowerCase()) || workspace.tree.locate(path); count++)
      path = `${stem}-${count}.ts`;
    taken.add(path.toLowerCase());
    files.set(path, text);
    if (!isMap(entries) && settings.has(collection)) settings.delete(collection);
    settings.setIn([collection, key], path);
  }
  return files.size > 0 ? files.set(settingsPath ?? settingsFile, settings.toString({ lineWidth: 0 })) : files;
}
