// Trying a policy on samples, for `waybill rules test` and the console.
import { errorAt, WaybillError, type Finding } from "../base/index.ts";
import { describeFailure, type Embedding } from "../dotnet/index.ts";
import { jsonFromObject, objectFromJson } from "../maps/index.ts";
import { parseJson } from "../schemas/index.ts";
import { decodeText, parseTree } from "../xml/index.ts";
import { Members } from "./compile/members.ts";
import { RuleSetInfo } from "./facts/long-term-facts.ts";
import { objectFact, tableFact, xmlFact } from "./facts/typed-facts.ts";
import { attempt, errorOf } from "./faults.ts";
import { titleOf, type PolicyDefinition } from "./model.ts";
import { Policy } from "./policy.ts";
import type { PolicyTrace } from "./trace.ts";

/** An XML or JSON document. */
export interface Sample {
  readonly content: Buffer;
  /** Its document type, its object type, or `Database.Table`. XML needs none, and nor does JSON if the policy has but one. */
  readonly type?: string | undefined;
  /** For errors. */
  readonly file?: string | undefined;
}

export interface SampleFacts {
  readonly facts: readonly unknown[];
  /** The sample as the rules have left it. */
  readonly content: () => Buffer;
}

export interface Trial {
  /** The samples as changed. */
  readonly results: readonly Buffer[];
  readonly trace: PolicyTrace;
  readonly missingFacts: readonly string[];
}

/** The mark says that it is UTF-8 now, whatever its declaration says. */
export function textSample(text: string, type?: string): Sample {
  return { content: Buffer.from(text.replace(/^\uFEFF?/, "\uFEFF")), type };
}

export function startsLikeJson(content: Buffer): boolean {
  return /^[^\w<]*[[{]/.test(content.toString("latin1", 0, 1024));
}

export function testPolicy(policy: Policy, samples: readonly Sample[], otherFacts: readonly unknown[] = []): Trial {
  const given = samples.map((sample) => factsOf(sample, policy));
  const { execution, trace } = policy.explain([...given.flatMap(({ facts }) => facts), ...otherFacts]);
  return { results: given.map((one) => one.content()), trace, missingFacts: execution.missingFacts };
}

export interface TextFact {
  readonly content: string;
  readonly type?: string | undefined;
}

export interface TextTrial extends PolicyTrace, Pick<Trial, "missingFacts"> {
  readonly results: readonly string[];
}

/** `testPolicy` with plain data on both sides. */
export function tryPolicy(definition: PolicyDefinition, facts: readonly TextFact[], embedding?: Embedding): TextTrial {
  const { value, findings } = Policy.compile(definition, () => embedding);
  if (!value) throw errorOf(findings);
  const { results, trace, missingFacts } = testPolicy(
    value,
    facts.map(({ content, type }) => textSample(content, type)),
  );
  return { ...trace, results: results.map((result) => result.toString().replace(/^\uFEFF/, "")), missingFacts };
}

/** A JSON array is one fact for each item. */
export function factsOf({ content, type, file }: Sample, policy: Policy): SampleFacts {
  try {
    return startsLikeJson(content) ? jsonFacts(content, type, policy) : xmlFacts(content, type);
  } catch (error) {
    throw errorAt(error, { file });
  }
}

function xmlFacts(content: Buffer, type: string | undefined): SampleFacts {
  const document = xmlFact(content, type);
  try {
    if (content.length > 0 && document.node.firstChild) return { facts: [document], content: () => document.bytes };
  } catch (cause) {
    // The reader's own error has the place and the remedy.
    parseTree(content, { dtd: "parse" });
    throw cause;
  }
  throw new WaybillError("rules.empty-fact", { message: "The document is empty.", hint: "Give XML or JSON." });
}

function jsonFacts(content: Buffer, type: string | undefined, policy: Policy): SampleFacts {
  const text = decodeText(content);
  parseJson(text);
  const value = objectFromJson(text);
  const items = [value].flat().filter((item): item is object => typeof item === "object" && item !== null);
  const table = policy.tables.find((one) => type === `${one.dataSet}.${one.table}` || type === one.table);
  const typeName = table ? table.table : (type ?? onlyObjectType(policy));
  const facts = table ? [tableFact(table.dataSet, typeName, items)] : items.map((item) => objectFact(typeName, item));
  const before = jsonFromObject(value);
  return {
    facts,
    content() {
      const after = jsonFromObject(value);
      return after === before ? content : Buffer.from(after);
    },
  };
}

function onlyObjectType({ objectTypes, definition }: Policy): string {
  if (objectTypes.length === 1) return objectTypes[0]!;
  throw new WaybillError("rules.fact-type", {
    message: `This is JSON, and the policy ${titleOf(definition)} has ${objectTypes.length === 0 ? "no object facts" : `several kinds of object: ${objectTypes.join(", ")}`}.`,
    hint: objectTypes.length === 0 ? "Give it XML." : "Say which type it is.",
  });
}

/** The facts that a class makes for testing, as an `IFactCreator` does. */
export function createdFacts(className: string, { definition }: Policy, embedding: Embedding): unknown[] {
  const members = new Members(() => embedding, definition.at);
  const findings: Finding[] = [];
  const [make, create] =
    attempt(findings, { at: {} }, () => [
      members.callable(className, ".ctor", []),
      members.callable(className, "CreateFacts", ["Microsoft.RuleEngine.RuleSetInfo"]),
    ]) ?? [];
  if (!make || !create) throw errorOf(findings);
  try {
    return (create(new RuleSetInfo(definition), make()) as unknown[] | null) ?? [];
  } catch (cause) {
    const message = `The fact creator ${className} threw ${describeFailure(cause)}`;
    throw new WaybillError("rules.creator-failed", { message, symbol: className, cause });
  }
}
