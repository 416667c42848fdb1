import { errorAt } from "../../base/index.ts";
import {
  compileXPath,
  mayBeQuadratic,
  isNodeSet,
  parseXPath,
  toBoolean,
  toText,
  type Expression as Syntax,
  type XmlElement,
  type XmlName,
  type XmlNode,
  type XmlTree,
  type XPathValue,
} from "../../xml/index.ts";
import type { Env, Expression } from "../model.ts";
import type { MessageType, Property } from "./definitions.ts";
import { faulting, raise } from "./faults.ts";
import { invalid, named, namespaces, requiredChild, required, unsupported } from "./names.ts";
import type { Site, Variable } from "./site.ts";
import { transformer } from "./stylesheets.ts";
import { partOf, read, readToChange, scalarOf, slotOf, type Item, type Slot } from "./variables.ts";

/** XPath as it is written, with the element whose namespaces it uses. */
export interface Written {
  readonly text: string;
  readonly at: XmlElement;
}

export type Query = (env: Env, context: XmlNode) => XPathValue;
type Call = Extract<Syntax, { is: "call" }>;
type Implementation = (env: Env, ...args: XPathValue[]) => XPathValue;

/** A node of a variable. */
export interface Selection {
  readonly slot: Slot;
  readonly query: Query | undefined;
}

interface Options {
  /** Its variables are the links of the activity. */
  readonly links?: ReadonlyMap<string, number>;
  /** It selects what is to be changed in this. */
  readonly target?: Slot;
}

/** BPEL 1.1 writes an expression as an attribute, and 2.0 as an element. */
export function writtenIn(parent: XmlElement, name: string): Written | undefined {
  const [attribute, child] = [parent.attribute(name), parent.child(name, parent.namespace)];
  return attribute === undefined ? child && ownText(child) : { text: attribute, at: parent };
}

export function requiredIn(parent: XmlElement, name: string): Written {
  if (parent.namespace === namespaces["1.1"]) return { text: required(parent, name), at: parent };
  return ownText(requiredChild(parent, name));
}

export function ownText(at: XmlElement): Written {
  return { text: at.content.filter((item) => typeof item === "string").join(""), at };
}

function parse({ text, at }: Written): Syntax {
  return parseXPath(text, (prefix) => at.resolvePrefix(prefix));
}

/** The parts of an expression that have its own context node, and the predicates, which have another. */
function operandsOf(syntax: Syntax): { same: readonly Syntax[]; predicates: readonly Syntax[] } {
  switch (syntax.is) {
    case "path": {
      const predicates = syntax.steps.flatMap((step) => step.predicates);
      return { same: typeof syntax.start === "string" ? [] : [syntax.start], predicates };
    }
    case "filter":
      return { same: [syntax.base], predicates: syntax.predicates };
    case "call":
      return { same: syntax.args, predicates: [] };
    case "binary":
      return { same: [syntax.left, syntax.right], predicates: [] };
    default:
      return { same: syntax.is === "negation" ? [syntax.operand] : [], predicates: [] };
  }
}

function everyPartOf(syntax: Syntax): Syntax[] {
  const { same, predicates } = operandsOf(syntax);
  return [syntax, ...[...same, ...predicates].flatMap(everyPartOf)];
}

function needsContext(syntax: Syntax): boolean {
  return (syntax.is === "path" && typeof syntax.start === "string") || operandsOf(syntax).same.some(needsContext);
}

function slotNamed({ qualified }: XmlName, at: XmlElement, site: Site): Slot {
  const [, name, part] = /^([^.]*)(?:\.(.*))?$/.exec(qualified)!;
  return slotOf(site.variable(name!, at), part, at);
}

/** The variable that an expression in a `<to>` starts from. */
export function targetOf(written: Written, site: Site): Slot {
  let syntax: Syntax | undefined = parse(written);
  while (syntax && (syntax.is === "path" || syntax.is === "filter")) [syntax] = operandsOf(syntax).same;
  if (syntax?.is !== "variable") return invalid(written.at, "An expression in <to> must begin with a variable.");
  return slotNamed(syntax.name, written.at, site);
}

export function compileQuery(written: Written, site: Site, options: Options = {}): Query {
  const { text, at } = written;
  const variables: Record<string, Expression<XPathValue>> = {};
  const functions = new Map<string, Implementation>();
  for (const part of everyPartOf(parse(written))) {
    if (part.is === "variable") variables[part.name.qualified] = readerOf(part.name, at, site, options);
    if (part.is === "call" && part.name.prefix !== "") {
      const key = part.name.qualified;
      functions.set(key, eitherCall(functions.get(key), functionOf(part, at, site, options), part));
    }
  }
  site.build.runsUserCode ||= mayBeQuadratic(text);
  let current: Env;
  const xpath = compileXPath(text, {
    namespaces: at.namespaces(),
    variables: Object.keys(variables),
    functions: new Map(Array.from(functions, ([name, run]) => [name, (_, ...args) => run(current, ...args)])),
  });
  return (env, context) => {
    current = env;
    // A variable is read only if it is come to, as one that is not may have no value.
    const values = new Proxy({}, { get: (_, name: string) => variables[name]!(env) });
    return faulting("subLanguageExecutionFault", () => xpath.evaluate(site.documents(env).tree, context, values));
  };
}

/** XPath has one function for a name, while each call is compiled for its own literal arguments. */
function eitherCall(other: Implementation | undefined, own: Implementation, { args }: Call): Implementation {
  if (!other) return own;
  const fits = (given: XPathValue[]): boolean =>
    given.length === args.length && args.every((arg, place) => arg.is !== "literal" || arg.value === given[place]);
  return (env, ...given) => (fits(given) ? own : other)(env, ...given);
}

export function compileExpression(written: Written, site: Site, options?: Options): Expression<XPathValue> {
  const isEmpty = written.text.trim() === "";
  if (isEmpty || needsContext(parse(written))) {
    const reason = isEmpty ? "The expression is empty." : "A path in an expression must begin with a variable.";
    site.warn(written.at, "always-fails", `${reason} It will raise subLanguageExecutionFault.`);
    return () => raise("subLanguageExecutionFault", reason);
  }
  const query = compileQuery(written, site, options);
  return (env) => query(env, site.documents(env).open("<none/>"));
}

export function compileCondition(written: Written, site: Site, options?: Options): Expression<boolean> {
  const value = compileExpression(written, site, options);
  return (env) => toBoolean(value(env));
}

export function compileText(written: Written, site: Site): Expression<string> {
  const value = compileExpression(written, site);
  return (env) => toText(site.documents(env).tree, value(env));
}

/** The one item that a value is. */
export function single(tree: XmlTree, value: XPathValue): Item {
  if (!isNodeSet(value)) return toText(tree, value);
  return value.length === 1 ? value[0]! : raise("selectionFailure", `${value.length} nodes are selected, and not one.`);
}

function readerOf(name: XmlName, at: XmlElement, site: Site, { links, target }: Options): Expression<XPathValue> {
  if (links) {
    const link = named(links, name.qualified, "incoming link", at);
    return ({ values }) => values[link] === true;
  }
  const slot = slotNamed(name, at, site);
  if (slot.variable === target?.variable && slot.part === target.part)
    return (env) => [site.documents(env).open(readToChange(env, slot))];
  return (env) => valueIn(slot, env, site);
}

function valueIn(slot: Slot, env: Env, site: Site): XPathValue {
  const documents = site.documents(env);
  const node = documents.open(read(env, slot));
  return slot.content.simple ? scalarOf(documents.tree.text(node), slot.content.simple) : [node];
}

/** Where a property is in a message or a value. */
export function compileAlias(
  property: Property,
  type: MessageType,
  at: XmlElement,
  site: Site,
): { part: string; select: (tree: XmlTree, root: XmlNode) => XPathValue } {
  const alias = site.build.definitions.alias(property, type, at);
  const [part] = partOf(type, alias.attribute("part"), alias);
  const written = writtenIn(alias, "query") ?? { text: ".", at: alias };
  try {
    const { evaluate } = compileXPath(written.text, { namespaces: written.at.namespaces() });
    return { part, select: (tree, root) => faulting("subLanguageExecutionFault", () => evaluate(tree, root)) };
  } catch (error) {
    throw errorAt(error, written.at.place);
  }
}

export function propertyIn(variable: Variable, property: string, at: XmlElement, site: Site): Selection {
  const alias = compileAlias(site.build.definitions.property(property, at), variable.type, at, site);
  const slot = { variable, part: alias.part, content: variable.type.parts.get(alias.part)! };
  return { slot, query: (env, root) => alias.select(site.documents(env).tree, root) };
}

export function select({ slot, query }: Selection, env: Env, site: Site): XPathValue {
  const root = site.documents(env).open(read(env, slot));
  return query?.(env, root) ?? [root];
}

function functionOf(call: Call, at: XmlElement, site: Site, { links }: Options): Implementation {
  const { local, namespace, qualified } = call.name;
  const literal = (place: number): string => {
    const arg = call.args[place];
    return arg?.is === "literal"
      ? String(arg.value)
      : invalid(at, `Argument ${place + 1} of ${qualified} must be a literal.`);
  };
  switch (namespace === namespaces["1.1"] || namespace === namespaces["2.0"] ? local : undefined) {
    case "getVariableProperty": {
      const variable = site.variable(literal(0), at);
      return onlyNodeOf(propertyIn(variable, literal(1), at, site), site);
    }
    case "getVariableData": {
      const variable = site.variable(literal(0), at);
      const isMessage = variable.type.key !== undefined;
      const slot = slotOf(variable, isMessage ? literal(1) : undefined, at);
      const pathAt = isMessage || call.args.length > 2 ? 2 : 1;
      if (call.args.length <= pathAt) return (env) => valueIn(slot, env, site);
      return onlyNodeOf({ slot, query: compileQuery({ text: literal(pathAt), at }, site) }, site);
    }
    case "getLinkStatus": {
      const link = named(links ?? new Map<string, number>(), literal(0), "incoming link", at);
      return ({ values }) => values[link] === true;
    }
    case "doXslTransform":
      if (call.args.length % 2 !== 0)
        invalid(at, `${qualified} takes a stylesheet, a node, and pairs of names and values.`);
      return transformer(literal(0), at, site);
    default:
      return unsupported(at, `The function ${qualified}`, "Use XPath 1.0, BPEL's own functions, or a stylesheet.");
  }
}

function onlyNodeOf(selection: Selection, site: Site): Expression<XPathValue> {
  return (env) => {
    const item = single(site.documents(env).tree, select(selection, env, site));
    return typeof item === "string" ? item : [item];
  };
}
