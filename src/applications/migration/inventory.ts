import { basename } from "node:path";
import { blocks, groupBy, type Finding } from "../../base/index.ts";
import { masked } from "../../sso/index.ts";
import type { Artifact } from "../artifacts.ts";
import { surveyFolder, type CheckOptions } from "../check/check-folder.ts";
import { blockerNaming, rankBlockers, type Blocker } from "./blockers.ts";
import { discreet } from "./discretion.ts";
import { interfacesAmong, type Interface, type Readiness } from "./interfaces.ts";
import { partsIn, unboundParts } from "./parts.ts";

/** What runs in a folder, and what is left to do. */
export interface Inventory {
  readonly name: string;
  readonly artifacts: readonly Artifact[];
  readonly interfaces: readonly Interface[];
  readonly blockers: readonly Blocker[];
}

export const worstFirst: readonly Readiness[] = ["blocked", "needs-change", "runs"];

export async function takeInventory(options: CheckOptions): Promise<Inventory> {
  const survey = await surveyFolder(options);
  const { folder, artifacts } = survey;
  const { variables, baseFolder } = folder.workspace;
  const bound = survey.assemblies.map((assembly) => partsIn(assembly, survey));
  const unbound = unboundParts(bound.flat(), survey);

  const shown = (fault: Finding): Finding => {
    const redacted = folder.shown(variables.redact(fault));
    return { ...redacted, message: discreet(redacted.message, variables) };
  };
  const ofFiles = [...survey.findings.values()].map((findings) => findings.filter(blocks));
  const faults = new Map(
    [...ofFiles.flat(), ...bound.flat().flatMap((part) => part.faults)].map((fault) => [fault, shown(fault)]),
  );
  const settingsFiles = artifacts.filter(
    ({ kind, path }) => /^(bindings|configuration)$/.test(kind) && !survey.findings.has(path),
  );
  const titleOf = blockerNaming([...faults.values()], new Set(settingsFiles.map(({ path }) => path)));
  const naming = {
    blockerOf: (fault: Finding): string => titleOf(faults.get(fault)!),
    shownPathOf: (path: string): string => folder.shownPathOf(path),
  };

  const interfaces = [
    ...worstOfEach(bound.flatMap((parts) => interfacesAmong(parts, naming))),
    ...interfacesAmong(unbound, naming),
  ].sort((a, b) => worstFirst.indexOf(a.status) - worstFirst.indexOf(b.status) || a.name.localeCompare(b.name, "en"));
  const stoppedFiles = groupBy(
    ofFiles.flatMap((own) => [...new Set(own.map(naming.blockerOf))]),
    String,
  );
  const artifactCounts = new Map([...stoppedFiles].map(([title, { length }]) => [title, length]));
  const blockers = rankBlockers(groupBy(faults.values(), titleOf), interfaces, artifactCounts);
  return {
    name: basename(baseFolder),
    artifacts: artifacts.map((artifact) => ({ ...artifact, findings: artifact.findings.map(withoutPasswords) })),
    interfaces,
    blockers,
  };
}

function withoutPasswords(finding: Finding): Finding {
  return { ...finding, message: masked("", finding.message) };
}

/** The binding files of several environments define the same interface. It is only ready if it is ready in all. */
function worstOfEach(interfaces: readonly Interface[]): Interface[] {
  const variants = groupBy(interfaces, ({ name, steps }) => `${steps[0]!.kind} ${name}`);
  const isWorse = (a: Interface, b: Interface): boolean =>
    (worstFirst.indexOf(b.status) - worstFirst.indexOf(a.status) || a.blockers.length - b.blockers.length) > 0;
  return [...variants.values()].map((all) => all.reduce((worst, each) => (isWorse(each, worst) ? each : worst)));
}
