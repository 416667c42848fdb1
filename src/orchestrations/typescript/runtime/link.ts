import { blocks, describeError, findingOf, WaybillError, type Compiled } from "../../../base/index.ts";
import { orchestrationOf } from "../../engine/step.ts";
import { shapesIn, type Receive, type Scope } from "../../model.ts";
import type { Orchestration, VariableName } from "../../orchestration.ts";
import { uninitializedUses } from "../../uninitialized.ts";
import type { Blueprints, Built } from "../blueprint.ts";
import type { Kit } from "./kit.ts";
import { TypeScriptLanguage, type Program } from "./language.ts";
import { describePort } from "./ports.ts";
import { transaction } from "./scopes.ts";
import { link } from "./shapes.ts";
import { Linking, Site } from "./site.ts";

export interface BuiltOrchestration {
  readonly blueprints: Blueprints;
  /** Evaluates its module and gives the default export. It is first called when a step runs. */
  readonly load: () => Promise<unknown>;
}

/** Makes the orchestration of a built module run under a name. */
export async function linkOrchestration(
  name: string,
  { blueprints, load }: BuiltOrchestration,
  kit: Kit,
): Promise<Compiled<Orchestration>> {
  const linking = new Linking(name, blueprints, kit);
  const blueprint = blueprints.all.find(({ file, names }) => file === blueprints.entry && names.includes("default"))!;
  // One that is started may be handed .NET values, though it names none.
  if (
    blueprints.all.some(({ usesDotNet }) => usesDotNet) ||
    (!blueprint.isActivated && kit.surroundings.hasDotNetSources())
  )
    kit.bridge = await kit.surroundings.openBridge(blueprint.file);
  let built: Built | undefined;
  let root: Scope;
  try {
    root = rootOf(new Site(linking, blueprint, () => built!));
    await Promise.all(linking.pending);
  } catch (error) {
    if (!(error instanceof WaybillError)) throw error;
    return { value: undefined, findings: [findingOf(error.at({ file: blueprint.file }))] };
  }
  const { findings, runsUserCode } = linking;
  if (findings.some(blocks)) return { value: undefined, findings };

  const ports = [...[...linking.ports.values()].flatMap((port) => describePort(port, kit)), ...linking.calledPorts];
  const language = new TypeScriptLanguage(programOf(linking), kit);
  const orchestration = orchestrationOf({ name, ports, root, variables: namesOf(linking), language, runsUserCode });
  const step: Orchestration["step"] = async (input, run) => {
    built ??= (await load().catch((cause: unknown) => {
      const message = `The module fails as it loads: ${describeError(cause)}`;
      throw new WaybillError("module.fails-to-load", { message, file: blueprint.file, cause });
    })) as Built;
    kit.limits = run.limits;
    return orchestration.step(input, run);
  };
  return { value: { ...orchestration, step }, findings };
}

function rootOf(site: Site): Scope {
  const { linking, blueprint } = site;
  const label = { ...site.label(blueprint.body, false), name: linking.name };
  const root = transaction(label, link(blueprint.body, site), site);
  for (const each of linking.sites)
    for (const use of each.blueprint.messageTypes)
      if (!linking.kit.kind(use.type)) each.report("missing-symbol", use, linking.kit.unknownKind(use.type), use.type);
  linking.sites.forEach(checkCSharp);
  checkConvoys(root, linking);
  if (!linking.findings.some(blocks)) checkCorrelations(root, linking);
  return root;
}

function checkCSharp(site: Site): void {
  const { linking, blueprint } = site;
  for (const use of blueprint.csharp) {
    const { value, findings } = linking.kit.dotNet.function(use.code);
    // A fault in a helper class keeps its own place.
    const placed = findings.map((each) =>
      each.file === linking.blueprints.entry ? { ...each, ...site.place(use) } : each,
    );
    linking.findings.push(...placed);
    linking.runsUserCode ||= value?.runsUserCode === true;
  }
}

/** A correlation that code fills in has no values until the first step commits, so a quick second message would miss it. */
function checkConvoys(root: Scope, { findings }: Linking): void {
  const receives = shapesIn(root).filter((shape) => shape.kind === "receive");
  const intake = ({ boundPort, filter }: Receive): string => JSON.stringify([boundPort, filter]);
  const starters = receives.filter(({ activates }) => activates);
  for (const follower of receives) {
    const starter = starters.find((each) => intake(each) === intake(follower));
    const set = starter && follower.follows.find((each) => !starter.initializes.includes(each));
    if (!set) continue;
    const message = `These messages also start instances, so two that come together would start one each. Declare \`const ${set.name} = flow.correlate("Property")\` first, and give the first receive \`{ initialize: ${set.name} }\`.`;
    findings.push({ code: "flow.convoy", kind: "invalid", message, ...follower.at });
  }
}

function checkCorrelations(root: Scope, { findings, emptySets }: Linking): void {
  for (const { shape, set } of uninitializedUses(root)) {
    if (!emptySets.has(set.variable)) continue;
    const message = `"${shape.name}" follows ${set.name}, which nothing before it initializes. Give an earlier send or receive \`{ initialize: ${set.name} }\`, or give \`flow.correlate\` the values.`;
    findings.push({ code: "flow.uninitialized-correlation", kind: "invalid", message, symbol: set.name, ...shape.at });
  }
}

function namesOf({ sites, kit }: Linking): VariableName[] {
  return sites.flatMap(({ blueprint, offset }) =>
    blueprint.variables.flatMap(({ name, properties }, slot) =>
      name === undefined
        ? []
        : [{ name, index: offset + slot, correlates: properties?.map((each) => kit.property(each).key) }],
    ),
  );
}

function programOf({ sites, blueprints }: Linking): Program {
  return {
    files: Object.keys(blueprints.imports),
    classes: () => sites.flatMap(({ built }) => built.classes()),
    variableAt(variable) {
      const { blueprint, offset } = sites.findLast((site) => site.offset <= variable)!;
      const { name, line } = blueprint.variables[variable - offset]!;
      return { name, file: blueprint.file, line };
    },
  };
}
