// BizTalk's export of policies and vocabularies.
import { blocks, type Compiled, type Finding } from "../../base/index.ts";
import { parseElement, type XmlElement } from "../../xml/index.ts";
import { attempt, refusal, ruleSubject } from "../faults.ts";
import {
  defaultMaxLoopDepth,
  type PolicyDefinition,
  type Rule,
  type RulesFile,
  type Variable,
  type Versioned,
  type Vocabulary,
} from "../model.ts";
import { readDefinition } from "./definitions.ts";
import { type FindVocabulary, RuleReader } from "./rule-reader.ts";
import { classNameOf, malformed, partsOf, required, unsupported, wholeNumber } from "./types.ts";

export function readBrl(bytes: Buffer, file: string, findVocabulary: FindVocabulary): Compiled<RulesFile> {
  const findings: Finding[] = [];
  const value = attempt(findings, { at: { file } }, (): RulesFile => {
    const root = parseElement(bytes, { file });
    if (!root.is("brl")) {
      const message = `This is not a policy or a vocabulary: its root is ${root.local}, not brl.`;
      throw refusal("not-a-policy", message, root.place);
    }
    const vocabularies = root.childrenNamed("vocabulary").map((element) => readVocabulary(element, findings));
    const find: FindVocabulary = (id) => vocabularies.find((one) => one.id === id) ?? findVocabulary(id);
    const policies = root.childrenNamed("ruleset").map((element) => readRuleSet(element, find, findings));
    if (policies.length + vocabularies.length === 0) throw malformed(root, "It holds no policy and no vocabulary");
    return { policies, vocabularies };
  });
  return { value: findings.some(blocks) ? undefined : value, findings };
}

/** Where there are several versions, the earlier ones are its history. */
function identityOf(element: XmlElement): Versioned {
  const version = element.childrenNamed("version").at(-1) ?? element;
  return {
    name: required(element, "name"),
    version: `${wholeNumber(version, "major", 1)}.${wholeNumber(version, "minor")}`,
  };
}

function readVocabulary(element: XmlElement, findings: Finding[]): Vocabulary {
  const definitions = element.childrenNamed("vocabularydefinition").flatMap((each) => {
    const subject = { title: `Definition "${each.attribute("name")}"`, at: each.place };
    return attempt(findings, subject, () => readDefinition(each)) ?? [];
  });
  return { ...identityOf(element), id: element.attribute("id"), definitions };
}

function readRuleSet(element: XmlElement, findVocabulary: FindVocabulary, findings: Finding[]): PolicyDefinition {
  const bindings = (element.child("bindings")?.children ?? []).map(
    (binding) => [required(binding, "ref"), variableOf(binding)] as const,
  );
  const reader = new RuleReader(new Map(bindings), findVocabulary);
  const rules = element.childrenNamed("rule").flatMap((each): Rule | [] => {
    const head = { name: required(each, "name"), at: each.place };
    const isActive = each.attribute("active")?.toLowerCase() !== "false";
    const read = (): Rule => ({
      ...head,
      priority: wholeNumber(each, "priority"),
      isActive,
      condition: reader.condition(each.child("if")),
      actions: each.childrenNamed("then").flatMap((then) => partsOf(then).map((action) => reader.action(action))),
    });
    // A rule that is switched off stops nothing.
    const own: Finding[] = [];
    const rule = attempt(own, ruleSubject(head), read);
    findings.push(...own.map((finding) => (isActive ? finding : { ...finding, kind: "warning" as const })));
    return rule ?? [];
  });
  return {
    ...identityOf(element),
    description: element.childrenNamed("version").at(-1)?.attribute("description") ?? "",
    ...configurationOf(element.child("configuration")),
    rules,
    at: element.place,
  };
}

function variableOf(binding: XmlElement): Variable {
  const instance = wholeNumber(binding, "instance");
  switch (binding.local) {
    case "xmldocument": {
      const selector = binding.child("selector")?.text.trim() || "/";
      return { kind: "xml", documentType: required(binding, "doctype"), selector, instance };
    }
    case "class":
      return { kind: "class", className: classNameOf(binding), instance };
    case "datarow":
      return { kind: "row", dataSet: required(binding, "dataset"), table: required(binding, "table"), instance };
    default:
      throw unsupported(binding, `A binding of the kind <${binding.local}>`);
  }
}

/** Its other settings tune BizTalk's engine, and change no result. */
function configurationOf(element: XmlElement | undefined): Pick<PolicyDefinition, "maxLoopDepth" | "factRetriever"> {
  const inside = element ? [element, ...element.descendants()] : [];
  const translator = inside.find((each) => each.is("translator") && each.children.length > 0);
  if (translator && !classNameOf(translator).startsWith("Microsoft.RuleEngine."))
    throw unsupported(translator, `The translator ${classNameOf(translator)}`);

  const isDepth = (name = ""): boolean => /loopdepth/i.test(name);
  const [depth = String(defaultMaxLoopDepth)] = inside.flatMap((each) =>
    isDepth(each.local) || isDepth(each.attribute("name"))
      ? (each.attribute("value") ?? each.text)
      : each.attributes.flatMap(({ local, value }) => (isDepth(local) ? value : [])),
  );
  if (!(Number(depth) >= 1)) throw malformed(element!, `The maximum loop depth "${depth}" is not a positive number`);
  const retriever = inside.find(
    (each) => each.is("factretriever") && each.children.length + each.attributes.length > 0,
  );
  return { maxLoopDepth: Number(depth), factRetriever: retriever && classNameOf(retriever) };
}
