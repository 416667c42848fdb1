import { counted, WaybillError, type Compiled, type FindingKind } from "../../../base/index.ts";
import type { DotNetClass, DotNetMethod, PlainType } from "../../../dotnet/index.ts";
import {
  type CodeType,
  inDocumentOrder,
  isNodeSet,
  type NodeSet,
  type XmlTree,
  type XPathValue,
} from "../../../xml/index.ts";
import type { ExtensionFunction, ExtensionObject, ExtensionRun } from "../extensions.ts";
import { Fragment } from "../output/fragment.ts";
import { iteratorType, Navigator, navigatorType, NodeIterator } from "./navigator.ts";

type Convert = (tree: XmlTree, value: XPathValue) => unknown;

function nodesOf(tree: XmlTree, value: XPathValue, single: boolean): NodeSet {
  const nodes = value instanceof Fragment ? [value.rootIn(tree)] : value;
  if (isNodeSet(nodes) && (!single || nodes.length === 1)) return nodes;
  throw new WaybillError("xslt.extension-argument", {
    message: `A function that takes ${single ? "exactly one node" : "nodes"} is given something else.`,
    hint: "Correct the call, or change the parameter's type.",
  });
}

const toNavigator: Convert = (tree, value) => new Navigator(tree, nodesOf(tree, value, true)[0]!);
const toIterator: Convert = (tree, value) => new NodeIterator(tree, nodesOf(tree, value, false));

/** How XslCompiledTransform passes a value to a parameter that is not a string, a number or a boolean. */
const argumentConverters = new Map<string, Convert>([
  [navigatorType, toNavigator],
  [iteratorType, toIterator],
  [`${navigatorType}[]`, (tree, value) => nodesOf(tree, value, false).map((node) => new Navigator(tree, node))],
  [
    "System.Object",
    (tree, value) => (typeof value !== "object" ? value : (isNodeSet(value) ? toIterator : toNavigator)(tree, value)),
  ],
]);

function converterOf({ kind, name }: PlainType): Convert | undefined {
  return argumentConverters.get(kind === "any" ? "System.Object" : name);
}

function codeTypeOf({ kind }: PlainType): CodeType {
  return kind === "string" || kind === "number" || kind === "boolean" ? kind : "any";
}

function fromResult(value: unknown, symbol: string): XPathValue {
  if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") return value;
  if (value instanceof Navigator) return [value.node];
  if (value instanceof NodeIterator) return value.nodes;
  if (Array.isArray(value) && value.every((item) => item instanceof Navigator))
    return inDocumentOrder(value.map(({ node }) => node));
  throw new WaybillError("xslt.extension-result", {
    message: `The function ${symbol} returned ${value === null ? "null" : "an object"}, which a stylesheet cannot use.`,
    hint: 'Return a string such as "", a number, a boolean or nodes.',
    symbol,
  });
}

/** A C# class as an extension object. Each run of a stylesheet has its own instance. */
export function extensionOfClass(type: DotNetClass): ExtensionObject {
  let instances: Compiled<(run: ExtensionRun) => unknown> | undefined;
  const refuse = (kind: FindingKind, symbol: string, message: string): Compiled<ExtensionFunction> => ({
    value: undefined,
    findings: [{ code: "xslt.extension-signature", kind, message, symbol }],
  });
  return {
    has: (name) => type.methods(name).length > 0,
    compile(name, argumentCount) {
      const [method, rival] = type.methods(name).filter(({ parameters }) => parameters.length === argumentCount);
      const taking = counted(argumentCount, "argument");
      if (!method) return refuse("invalid", name, `No function ${name} takes ${taking}. Correct the call.`);
      if (rival) return refuse("invalid", name, `More than one function ${name} takes ${taking}. Rename one.`);
      const foreign = [...method.parameters, method.result].find(
        (each) => each.kind === "object" && !converterOf(each),
      );
      if (foreign) {
        const remedy = "Use a string, a number, a boolean, XPathNavigator or XPathNodeIterator.";
        return refuse("unsupported", name, `A stylesheet cannot pass ${foreign.name} to or from ${name}. ${remedy}`);
      }
      const { value: invoke, findings } = method.compile();
      const creation = method.isStatic
        ? { value: noInstance, findings: [] }
        : (instances ??= type.compileConstructor());
      const value = invoke && creation.value && bridged(method, invoke, creation.value);
      return { value, findings: [...findings, ...creation.findings] };
    },
  };
}

const noInstance = (): false => false;

function bridged(
  { name, parameters, result }: DotNetMethod,
  invoke: (instance: unknown, ...values: unknown[]) => unknown,
  create: (run: ExtensionRun) => unknown,
): ExtensionFunction {
  const converters = parameters.map(converterOf);
  const finish = result.kind === "void" ? (): NodeSet => [] : fromResult;
  const signature = { parameters: parameters.map(codeTypeOf), result: codeTypeOf(result), state: create };
  if (!converters.some(Boolean)) {
    return {
      ...signature,
      call: (instance: unknown, ...values: XPathValue[]) => finish(invoke(instance, ...values), name),
    };
  }
  const call = (instance: unknown, tree: XmlTree, ...values: XPathValue[]): XPathValue =>
    finish(invoke(instance, ...values.map((value, index) => converters[index]?.(tree, value) ?? value)), name);
  return { ...signature, takesTree: true, call };
}
