import { selectXml, XmlNode } from "../../dotnet/index.ts";
import { compileXPath } from "../../xml/index.ts";

export interface XmlPath {
  readonly all: (context: XmlNode) => XmlNode[];
  /** The first match, or the value of a path such as `count(Line)`. */
  first(context: XmlNode): XmlNode | string | number | boolean | undefined;
}

export interface Step {
  readonly axis: "child" | "attribute" | "parent" | "self";
  readonly local: string;
  /** Undefined matches any. */
  readonly namespace: string | undefined;
}

const name = String.raw`[\p{L}_][\p{L}\p{N}_.-]*`;
const stepForm = new RegExp(
  String.raw`(?:(\.\.?)|(@?)(?:(${name})|\*\[local-name\(\)\s*=\s*'([^']*)'(?: and namespace-uri\(\)\s*=\s*'([^']*)')?\]))(?:/(?=.)|$)`,
  "uy",
);

/** Undefined for a path that needs more than going from a node to its child, attribute or parent. */
export function stepsOf(path: string): Step[] | undefined {
  const steps: Step[] = [];
  for (stepForm.lastIndex = path.startsWith("/") ? 1 : 0; stepForm.lastIndex < path.length;) {
    const [found, dots, attribute, bare, local, namespace] = stepForm.exec(path) ?? [];
    if (found === undefined) return undefined;
    const axis = dots ? (dots === "." ? "self" : "parent") : attribute ? "attribute" : "child";
    steps.push({ axis, local: bare ?? local ?? dots!, namespace: bare === undefined ? namespace : "" });
  }
  return steps;
}

/** Nearly every path is simple steps. Those walk the document, which XPath would have to copy after every change. */
export function compilePath(path: string): XmlPath {
  const steps = stepsOf(path);
  const goesUpAgain = steps?.some(
    ({ axis }, index) => axis === "parent" && index > 0 && steps[index - 1]!.axis !== "parent",
  );
  if (steps && path !== "" && !goesUpAgain) return walking(steps, path.startsWith("/"));
  compileXPath(path);
  return {
    all: (context) => [selectXml(context, path)].flat().filter((found) => found instanceof XmlNode),
    first(context) {
      const found = selectXml(context, path);
      return Array.isArray(found) ? found[0] : found;
    },
  };
}

function walking(steps: readonly Step[], isAbsolute: boolean): XmlPath {
  const far = steps.map(() => new WeakMap<object, XmlNode | null>());
  /** Collects every match in `found`, or without it gives the first. */
  const walk = (node: XmlNode, index: number, found?: XmlNode[]): XmlNode | undefined => {
    const step = steps[index];
    if (!step) return found ? void found.push(node) : node;
    if (step.axis !== "child") {
      const next =
        step.axis === "attribute"
          ? node.attributes.find((one) => fits(one, step))
          : step.axis === "self"
            ? node
            : node.parent;
      return next ? walk(next, index + 1, found) : undefined;
    }
    for (let child = firstFitting(node, step, far[index]!); child; child = child.next) {
      const match = fits(child, step) && child.value === null && walk(child, index + 1, found);
      if (match) return match;
    }
    return undefined;
  };
  return {
    all(context) {
      const found: XmlNode[] = [];
      walk(isAbsolute ? context.document : context, 0, found);
      return found;
    },
    first: (context) => walk(isAbsolute ? context.document : context, 0),
  };
}

const mostScanned = 32;

/**
 * A rule that fires for each of many lines must not pass them all each time to reach a field behind them. What a long
 * scan finds is kept in `far` under the list of children, which is made anew when they change.
 */
function firstFitting(parent: XmlNode, step: Step, far: WeakMap<object, XmlNode | null>): XmlNode | null {
  let child = parent.firstChild;
  for (let count = 0; count < mostScanned; count++, child = child.next) if (!child || fits(child, step)) return child;
  const { children } = parent;
  if (!far.has(children)) far.set(children, children.find((one) => fits(one, step)) ?? null);
  return far.get(children)!;
}

function fits({ name: own }: XmlNode, { local, namespace }: Step): boolean {
  return own.local === local && (namespace === undefined || own.namespace === namespace);
}

/** A path for people, without its namespaces. */
export function shortPath(path: string): string {
  return path.replace(/\*\[local-name\(\)\s*=\s*'([^']*)'(?: and namespace-uri\(\)\s*=\s*'[^']*')?\]/g, "$1");
}

/** Where a node is, such as `/Order/Line[2]`. `known` saves counting the same siblings again. */
export function locationOf(node: XmlNode, known = new Map<XmlNode, string>()): string {
  const { parent } = node;
  if (!parent) return "/";
  if (known.has(node)) return known.get(node)!;
  const { local } = node.name;
  const above = parent.parent ? locationOf(parent, known) : "";
  if (parent.attributes.includes(node)) return `${above}/@${local}`;
  const alike = parent.children.filter((sibling) => sibling.name.local === local);
  alike.forEach((each, index) => known.set(each, `${above}/${local}${alike.length > 1 ? `[${index + 1}]` : ""}`));
  return known.get(node)!;
}
