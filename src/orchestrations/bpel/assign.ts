import type { Validator } from "../../schemas/index.ts";
import { isNodeSet, NodeKind, type XmlElement, type XPathValue } from "../../xml/index.ts";
import type { Env, Expression, Shape } from "../model.ts";
import {
  compileExpression,
  compileQuery,
  ownText,
  propertyIn,
  select,
  single,
  targetOf,
  writtenIn,
  type Selection,
} from "./expressions.ts";
import { faulting, raise } from "./faults.ts";
import { literalXml, xmlOf } from "./markup.ts";
import { flag, invalid, namespaces, required, requiredChild } from "./names.ts";
import { copyEndpoint } from "./partner-links.ts";
import type { Site, Variable } from "./site.ts";
import { isElement, partsIn, readToChange, readWhole, slotOf, store, textOf, write, type Item } from "./variables.ts";

const forms = [
  ["variable", "part", "query"],
  ["variable", "property"],
  ["partnerLink", "endpointReference"],
  ["text", "expressionLanguage"],
  ["expression"],
  ["literal"],
];

interface Copy {
  readonly run: Expression<void>;
  readonly changes: Variable | undefined;
}

/** Either all of its copies happen, or none does. */
export function compileAssign(element: XmlElement, site: Site): Shape {
  requiredChild(element, "copy");
  const copies = element.childrenNamed("copy", element.namespace).map((copy) => compileCopy(copy, site));
  const changed = new Set(flag(element, "validate") ? copies.flatMap(({ changes }) => changes ?? []) : []);
  const checks = [...changed].map((variable) => validation(variable, element, site));
  const run = (env: Env): void => {
    const before = env.values.slice();
    try {
      for (const copy of copies) copy.run(env);
      for (const check of checks) check(env);
    } catch (error) {
      env.values.splice(0, Infinity, ...before);
      throw error;
    }
  };
  return { ...site.traced(element), kind: "action", run };
}

export function compileValidate(element: XmlElement, site: Site): Shape {
  const names = required(element, "variables").trim().split(/\s+/);
  const checks = names.map((name) => validation(site.variable(name, element), element, site));
  return { ...site.traced(element), kind: "action", run: (env) => checks.forEach((check) => check(env)) };
}

function validation(variable: Variable, at: XmlElement, { build }: Site): Expression<void> {
  const validators = new Map<string, Validator>();
  for (const [part, content] of variable.type.parts)
    build.pending.push(build.definitions.schemas.validatorOf(content, at).then((ready) => validators.set(part, ready)));
  return (env) => {
    for (const [part, xml] of Object.entries(readWhole(env, variable)))
      faulting("invalidVariables", () => validators.get(part)!.validate(Buffer.from(xml), env.run.limits));
  };
}

/** The `<from>` in a variable's declaration. */
export function compileInitializer(from: XmlElement, variable: Variable, site: Site): Shape {
  checkForm(from);
  const copy =
    messageCopy(messageIn(from, site), variable.type.key === undefined ? undefined : variable) ??
    nodeCopy(from, { slot: slotOf(variable, undefined, from), query: undefined }, site);
  return site.action(from, copy);
}

/** A `<from>` or a `<to>` has one of the standard's forms, and nothing of another. */
function checkForm(spec: XmlElement): void {
  const isOlder = spec.namespace === namespaces["1.1"];
  const children = spec.children.filter(({ local }) => local !== "documentation");
  const used = [
    ...spec.attributes.filter(({ namespace }) => namespace === "").map(({ local }) => local),
    ...children.map(({ local }) => (isOlder ? "literal" : local)),
    ...(ownText(spec).text.trim() === "" ? [] : [isOlder ? "literal" : "text"]),
  ];
  if (!forms.some((form) => used.every((name) => form.includes(name))))
    invalid(spec, `<${spec.local}> mixes ${used.join(" and ")}. Give it one source or target.`);
}

function compileCopy(copy: XmlElement, site: Site): Copy {
  const [from, to] = [requiredChild(copy, "from"), requiredChild(copy, "to")];
  checkForm(from);
  checkForm(to);
  if ((from.attribute("partnerLink") ?? to.attribute("partnerLink")) !== undefined) {
    const source = (): Expression<Item> => {
      const value = sourceOf(from, site);
      return (env) => single(site.documents(env).tree, value(env));
    };
    return { run: copyEndpoint(from, to, source, site), changes: undefined };
  }
  const message = messageIn(to, site);
  const whole = messageCopy(messageIn(from, site), message);
  if (whole) return { run: whole, changes: message };
  const target = selectionIn(to, site) ?? expressionTarget(to, site);
  return { run: nodeCopy(from, target, site), changes: target.slot.variable };
}

/** The variable, if a `<from>` or a `<to>` names a message as a whole. */
function messageIn(spec: XmlElement, site: Site): Variable | undefined {
  const name = spec.attribute("variable");
  if (name === undefined || (spec.attribute("part") ?? spec.attribute("property") ?? writtenIn(spec, "query"))) return;
  const variable = site.variable(name, spec);
  return variable.type.key === undefined ? undefined : variable;
}

function messageCopy(from: Variable | undefined, to: Variable | undefined): Expression<void> | undefined {
  if (!from && !to) return undefined;
  if (!from || !to || from.type.key !== to.type.key)
    return () => raise("mismatchedAssignmentFailure", "A whole message is copied only to one of the same type.");
  return (env) => {
    const parts = partsIn(env, from);
    store(env, to, Object.keys(parts).length > 0 ? parts : readWhole(env, from));
  };
}

function selectionIn(spec: XmlElement, site: Site): Selection | undefined {
  const [name, property] = [spec.attribute("variable"), spec.attribute("property")];
  if (name === undefined) return undefined;
  const variable = site.variable(name, spec);
  if (property !== undefined) return propertyIn(variable, property, spec, site);
  const query = writtenIn(spec, "query");
  return { slot: slotOf(variable, spec.attribute("part"), spec), query: query && compileQuery(query, site) };
}

function expressionTarget(to: XmlElement, site: Site): Selection {
  const slot = targetOf(ownText(to), site);
  return { slot, query: compileExpression(ownText(to), site, { target: slot }) };
}

function sourceOf(from: XmlElement, site: Site): Expression<XPathValue> {
  const selection = selectionIn(from, site);
  if (selection) return (env) => select(selection, env, site);
  const expression = writtenIn(from, "expression");
  const literal = site.build.version === "1.1" && !expression ? from : from.child("literal", from.namespace);
  if (!literal) return compileExpression(expression ?? ownText(from), site);
  const [element, another] = literal.children;
  if (!element) return () => literal.text;
  if (another || ownText(literal).text.trim() !== "") invalid(literal, "A literal is one element, or a text.");
  const xml = literalXml(element);
  return (env) => [site.documents(env).open(xml)];
}

function nodeCopy(from: XmlElement, target: Selection, site: Site): Expression<void> {
  const source = sourceOf(from, site);
  const [keepsName, mayMiss] = ["keepSrcElementName", "ignoreMissingFromData"].map((name) => flag(from.parent!, name));
  const { slot, query } = target;
  return (env) => {
    const documents = site.documents(env);
    const { tree } = documents;
    const value = source(env);
    if (mayMiss && isNodeSet(value) && value.length === 0) return;
    const item = single(tree, value);
    const root = documents.open(readToChange(env, slot));
    const node = query ? single(tree, query(env, root)) : root;
    if (typeof node === "string" || node < root || node >= tree.end(root) || tree.kind(node) > NodeKind.Text)
      return raise("selectionFailure", `What is selected is not a node of $${slot.variable.name}.`);

    const isBetweenElements = isElement(tree, item) && isElement(tree, node) && !slot.content.simple;
    if (keepsName && !isBetweenElements) raise("mismatchedAssignmentFailure", "Only an element has a name to keep.");
    if (!isBetweenElements) return write(env, slot, xmlOf(tree, root, { target: node, text: textOf(tree, item) }));
    const name = tree.name(keepsName ? item : node);
    if (node === root && !site.build.definitions.schemas.substitutes(name, slot.content.root))
      raise("mismatchedAssignmentFailure", `$${slot.variable.name} cannot be a ${name.local}.`);
    write(env, slot, xmlOf(tree, root, { target: node, source: item, name }));
  };
}
