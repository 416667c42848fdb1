import { blocks, type Compiled, type Finding } from "../../base/index.ts";
import { parseElement, type XmlElement } from "../../xml/index.ts";
import { orchestrationOf } from "../engine/step.ts";
import { shapesIn, type Scope } from "../model.ts";
import type { Orchestration } from "../orchestration.ts";
import { compileActivity } from "./activities.ts";
import { Definitions } from "./definitions.ts";
import { StepDocuments } from "./documents.ts";
import { eventfulBody } from "./events.ts";
import { faultIn, language } from "./faults.ts";
import { activitiesIn, checkGrammar } from "./grammar.ts";
import { importsOf, type BpelOptions } from "./imports.ts";
import { flag, invalid, namespaces, required, unsupported, type Version } from "./names.ts";
import { Ports } from "./partner-links.ts";
import { abandon, checkAnswered, openRequests, reservedVariables } from "./requests.ts";
import { SchemaSet } from "./schema-set.ts";
import { compileScope } from "./scopes.ts";
import { findingsOf, Site, type Build } from "./site.ts";

/** Compiles a BPEL 1.1 or 2.0 process. With no `name`, it goes by its own. */
export async function compileProcess(
  path: string,
  name: string | undefined,
  options: BpelOptions,
): Promise<Compiled<Orchestration>> {
  const findings: Finding[] = [];
  let value: Orchestration | undefined;
  try {
    const process = parseElement(options.sources.read(path), { file: path });
    const version = versionOf(process);
    findings.push(...checkGrammar(process, version));
    if (!findings.some(blocks))
      value = await compile(process, version, name ?? required(process, "name"), options, findings);
  } catch (error) {
    findings.push(...findingsOf(error));
  }
  const distinct = [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()];
  return { value, findings: distinct };
}

function versionOf(process: XmlElement): Version {
  const version = (["1.1", "2.0"] as const).find((each) => process.is("process", namespaces[each]));
  if (version) return version;
  if (!process.is("process"))
    invalid(process, `The root element is <${process.local}>, so this is not a BPEL process.`);
  const what = process.namespace === namespaces.abstract ? "An abstract process" : `The dialect ${process.namespace}`;
  return unsupported(process, what, "Executable BPEL4WS 1.1 and WS-BPEL 2.0 can run.");
}

async function compile(
  process: XmlElement,
  version: Version,
  name: string,
  options: BpelOptions,
  findings: Finding[],
): Promise<Orchestration | undefined> {
  const { sources } = options;
  const imported = importsOf(process, options);
  const schemas = new SchemaSet(imported.schemas, sources, process.file!);
  const build: Build = {
    process,
    version,
    sources,
    definitions: new Definitions(imported, schemas),
    ports: new Ports(name),
    findings,
    waiters: [],
    names: [],
    pending: [],
    documents: new StepDocuments(),
    compileActivity,
    shapeCount: 0,
    variableCount: reservedVariables,
    runsUserCode: false,
  };
  const site = new Site(build, {
    variables: new Map(),
    partnerLinks: new Map(),
    correlations: new Map(),
    exchanges: new Map(),
    links: new Map(),
    suppressesJoinFailure: flag(process, "suppressJoinFailure"),
  });
  if (schemas.fault)
    site.warn(process, "schema", `Only built-in types are known, as its schemas cannot be read. ${schemas.fault}`);
  const root = rootOf(process, site);
  await Promise.all(build.pending);
  if (findings.some(blocks)) return undefined;
  if (!shapesIn(root).some((shape) => shape.kind === "receive" && shape.activates))
    invalid(process, 'Nothing starts the process. Give its first <receive> or <pick> createInstance="yes".');
  for (const start of process.descendants().filter((each) => each.attribute("createInstance") === "yes"))
    checkIsFirst(start, version);

  const { ports, names: variables, runsUserCode } = build;
  const orchestration = orchestrationOf({ name, ports: ports.all, root, variables, language, runsUserCode });
  return { ...orchestration, recognize: ports.recognize };
}

/** A fault that nothing catches goes to the callers that wait. With nobody to tell, it suspends the instance. */
function rootOf(process: XmlElement, site: Site): Scope {
  const variable = site.allocate();
  const body = site.sequence(process, [
    site.attempt(process, () => compileScope(process, site, { body: eventfulBody(process), hasExchange: true })),
    site.action(process, (env) => checkAnswered(env)),
  ]);
  const tell = abandon(process, ({ values }) => faultIn(values[variable]), site);
  return site.block(process, 0, body, [{ variable, catches: (_, env) => openRequests(env).length > 0, body: tell }]);
}

function checkIsFirst(start: XmlElement, version: Version): void {
  for (let inner = start; inner.parent; inner = inner.parent) {
    const { parent } = inner;
    const isFirst = parent.is("flow") || activitiesIn(parent, version)[0] === inner;
    if (!isFirst || !/^(process|scope|sequence|flow)$/.test(parent.local))
      invalid(start, 'An activity with createInstance="yes" must be the first that the process comes to.');
  }
}
