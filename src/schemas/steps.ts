import { WaybillError } from "../base/index.ts";
import type { Attribute, Element, Particle, Step } from "./model.ts";

const stepForm =
  /\s*\/\s*(@?)(?:[^\s/@:[\]()*]+:)?(\*|[\p{L}_][^\s/@:[\]()*|]*)((?:\s*\[(?:[^\]'"]|'[^']*'|"[^"]*")*\])*)/uy;
const testForm =
  /\s*(?:(local-name|namespace-uri)\(\.?\)\s*=\s*(?:'([^']*)'|"([^"]*)")|(?:position\(\)\s*=\s*)?['"]?([1-9]\d*)['"]?)\s*(?:and\b|\]\s*\[?)/y;

/**
 * Compiles a path from the root, such as `/Order/Line[1]/@qty` or the `local-name()` form that BizTalk writes.
 * A step that is only a name matches in any namespace.
 */
export function parseSteps(xpath: string): Step[] {
  const path = xpath.trim().replace(/\/text\(\)$/, "");
  const steps: Step[] = [];
  for (let at = 0; at < path.length || steps.length === 0;) {
    stepForm.lastIndex = at;
    const [whole, attribute, name, predicates = ""] = stepForm.exec(path) ?? [];
    const tests = whole === undefined || steps.at(-1)?.attribute ? undefined : parseTests(predicates.trim());
    if (whole === undefined || tests === undefined) {
      throw new WaybillError("schema.unsupported-xpath", {
        message: `The path ${xpath} cannot be followed while a message streams, from "${path.slice(at, at + 40)}" on.`,
        hint: "Start at the root, and give each step a name, a namespace and a position at most, as in /Order/Line[1]/@qty.",
      });
    }
    steps.push({ attribute: attribute === "@", name: name === "*" ? undefined : name, namespace: undefined, ...tests });
    at += whole.length;
  }
  return steps;
}

function parseTests(predicates: string): Partial<Step> | undefined {
  let tests: Partial<Step> = {};
  for (testForm.lastIndex = 1; testForm.lastIndex < predicates.length;) {
    const [whole, test, single, double, position] = testForm.exec(predicates) ?? [];
    if (whole === undefined) return undefined;
    if (position !== undefined) tests = { ...tests, position: Number(position) };
    else tests = { ...tests, [test === "local-name" ? "name" : "namespace"]: single ?? double };
  }
  return tests;
}

export interface Located {
  readonly node: Element | Attribute;
  /** The path can match more than once in one document. */
  readonly repeats: boolean;
}

/** The declaration that a path leads to, if the schema has one. */
export function locate(root: Element, [first, ...steps]: readonly Step[]): Located | undefined {
  let found: Located | undefined = first && matches(first, root) ? { node: root, repeats: false } : undefined;
  for (const step of steps) {
    if (found?.node.type.kind !== "complex") return undefined;
    const { attributes, content } = found.node.type;
    const attribute = step.attribute ? attributes.find((candidate) => matches(step, candidate)) : undefined;
    const child: Located | undefined = attribute ? { node: attribute, repeats: false } : childIn(content, step);
    found = child && { node: child.node, repeats: found.repeats || (child.repeats && step.position === undefined) };
  }
  return found;
}

function childIn(particle: Particle | undefined, step: Step): Located | undefined {
  if (particle === undefined || particle.kind === "any") return undefined;
  const repeats = particle.maxOccurs > 1;
  if (particle.kind === "element") return matches(step, particle) ? { node: particle, repeats } : undefined;
  for (const inner of particle.particles) {
    const found = childIn(inner, step);
    if (found) return { node: found.node, repeats: repeats || found.repeats };
  }
  return undefined;
}

function matches(step: Step, node: Element | Attribute): boolean {
  const { name = node.name, namespace = node.namespace } = step;
  return step.attribute === (node.kind === "attribute") && name === node.name && namespace === node.namespace;
}
