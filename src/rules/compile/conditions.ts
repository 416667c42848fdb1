// Lays a rule's condition into the network, sharing what earlier rules have laid.
import type { Comparison } from "../model.ts";
import type { Inlet } from "../network/facts.ts";
import type { Interval } from "../network/interval-index.ts";
import { added, type Blame, type Evaluate, type Memory, Node, probed, type Test } from "../network/nodes.ts";
import { isConstant, type Term, valueOf } from "./term.ts";
import { isNumeric, isScalar, keyMaker, orderOf, same } from "./values.ts";

export interface Wiring {
  readonly condition: Term;
  /** The variables that its condition is matched on, and those that only its actions use. */
  readonly tested: readonly Inlet[];
  readonly held: readonly Inlet[];
  readonly blame: Blame;
}

/** The node that the rule's matches reach. Each test stands as early as its variables allow, in its written order. */
export function wire({ condition, tested, held, blame }: Wiring, start: Node): Node {
  let waiting = conjunctsOf(condition).filter((part) => !isConstant(part) || valueOf(part) !== true);
  for (const { inlet, evaluate } of waiting.flatMap(({ inlets, reads }) => (inlets.length > 1 ? reads : [])))
    if (!inlet.joinReads.includes(evaluate)) inlet.joinReads.push(evaluate);
  for (const inlet of [...tested, ...held]) noteSearch(inlet, waiting, blame);
  const take = (isWanted: (part: Term) => boolean): Term[] => {
    const taken = waiting.filter(isWanted);
    waiting = waiting.filter((part) => !taken.includes(part));
    return taken;
  };
  const through = (node: Node, parts: readonly Term[]): Node =>
    testsOf(parts, blame).reduce((from, test) => from.after(test), node);

  const bound: Inlet[] = [];
  const isBound = (inlet: Inlet): boolean => bound.includes(inlet);
  let node = start;
  for (let rest = [...tested, ...held]; rest.length > 0; rest = rest.filter((inlet) => !isBound(inlet))) {
    const inlet = rest.find((one) => waiting.some((part) => keysOf(part, bound, one))) ?? rest[0]!;
    const own = take(({ inlets }) => inlets.length === 1 && inlets[0] === inlet);
    const source = through(tested.includes(inlet) ? inlet.tested : inlet.held, own);
    const keys = take((part) => keysOf(part, bound, inlet) !== undefined).map((part) => keysOf(part, bound, inlet)!);
    node = bound.length === 0 ? source : join(node, source, inlet, keys, blame);
    bound.push(inlet);
    node = through(
      node,
      take(({ inlets }) => inlets.length > 0 && inlets.every(isBound)),
    );
  }
  return through(node, waiting);
}

/** Notes how a database can be asked for just the rows that this rule might use. */
function noteSearch(row: Inlet, parts: readonly Term[], blame: Blame): void {
  const { factClass } = row;
  if (!factClass.searches) return;
  const isKnown = ({ inlets }: Term): boolean => inlets.length <= 1 && inlets[0]?.factClass !== factClass;
  const [found] = parts
    .flatMap(sidesOf)
    .filter(([own, other]) => own.column !== undefined && own.inlets[0] === row && isKnown(other))
    .sort(([, a], [, b]) => b.inlets.length - a.inlets.length);
  if (!found) return void (factClass.searches = undefined);
  const [{ column = "" }, { key, inlets, evaluate }] = found;
  factClass.searches.set(`${column} ${key}`, {
    column,
    inlet: inlets[0],
    value: (facts) => probed({ value: evaluate, blame }, facts),
  });
}

/** The two sides of an equality, both ways round. */
function sidesOf({ shape, isStable }: Term): (readonly [Term, Term])[] {
  if (!isStable || shape?.kind !== "compare" || shape.operator !== "==" || !isScalar(shape.left.type)) return [];
  return [
    [shape.left, shape.right],
    [shape.right, shape.left],
  ];
}

function conjunctsOf(term: Term): Term[] {
  return term.shape?.kind === "and" ? term.shape.operands.flatMap(conjunctsOf) : [term];
}

/** The two sides of an equality between the facts that are bound and the next one. */
function keysOf(part: Term, bound: readonly Inlet[], next: Inlet): readonly [Term, Term] | undefined {
  return sidesOf(part).find(
    ([{ inlets: before }, { inlets: after }]) =>
      before.length > 0 && before.every((inlet) => bound.includes(inlet)) && after.length === 1 && after[0] === next,
  );
}

function join(
  from: Node,
  source: Node,
  { place }: Inlet,
  keys: readonly (readonly [Term, Term])[],
  blame: Blame,
): Node {
  const left = memoryOf(
    from,
    keys.map(([key]) => key),
    blame,
  );
  const right = memoryOf(
    source,
    keys.map(([, key]) => key),
    blame,
  );
  if (!left.joinsByRight.has(right))
    left.joinsByRight.set(right, added(left.joins, { left, right, place, output: new Node() }));
  return left.joinsByRight.get(right)!.output;
}

function memoryOf(node: Node, keys: readonly Term[], blame: Blame): Memory {
  const parts = keys.map(hashed);
  const several: Evaluate = (facts) =>
    JSON.stringify(
      parts.map((part) => part(facts)),
      keepingBigInts,
    );
  const value = parts.length > 1 ? several : (parts[0] ?? (() => 0));
  return node.memory(keys.map(({ type, key }) => `${type} ${key}`).join(), { value, blame });
}

function keepingBigInts(_: string, value: unknown): unknown {
  return typeof value === "bigint" ? String(value) : value;
}

function hashed({ type, evaluate }: Term): Evaluate {
  const keyOf = keyMaker(type);
  return keyOf === same ? evaluate : (facts) => keyOf(evaluate(facts));
}

/** A value of the facts, compared with a constant. */
interface Threshold {
  readonly value: Term;
  readonly operator: Comparison;
  readonly constant: unknown;
}

const mirrored: Readonly<Record<Comparison, Comparison>> = {
  "==": "==",
  "!=": "!=",
  "<": ">",
  "<=": ">=",
  ">": "<",
  ">=": "<=",
};

function thresholdOf({ shape, isStable }: Term): Threshold | undefined {
  if (!isStable || shape?.kind !== "compare" || !isScalar(shape.left.type)) return undefined;
  const { left, right, operator } = shape;
  if (isConstant(right)) return { value: left, operator, constant: valueOf(right) };
  return isConstant(left) ? { value: right, operator: mirrored[operator], constant: valueOf(left) } : undefined;
}

function testsOf(parts: readonly Term[], blame: Blame): Test[] {
  const tests: Test[] = [];
  for (const part of parts) {
    const test = equalityTest(part, blame) ??
      rangeTest(part, blame) ?? { kind: "plain", key: part.key, value: part.evaluate, blame };
    const band = bandOf(tests.at(-1), test);
    if (band) tests.pop();
    tests.push(band ?? test);
  }
  return tests;
}

/** `x == 1`, or `x == 1 or x == 2`. */
function equalityTest(part: Term, blame: Blame): Test | undefined {
  const thresholds = (part.shape?.kind === "or" ? part.shape.operands : [part]).map(thresholdOf);
  const value = thresholds[0]?.value;
  const isAlike = (one: Threshold | undefined): boolean =>
    one?.operator === "==" &&
    one.value.key === value?.key &&
    one.value.type === value.type &&
    !Number.isNaN(one.constant);
  if (!value || !thresholds.every(isAlike)) return undefined;
  const anyOf = thresholds.map((one) => keyMaker(value.type)(one!.constant));
  return { kind: "equals", key: part.key, valueKey: `${value.type} ${value.key}`, value: hashed(value), blame, anyOf };
}

function rangeTest(part: Term, blame: Blame): Test | undefined {
  const { value, operator = "", constant } = thresholdOf(part) ?? {};
  if (!value || !/^[<>]/.test(operator) || !(isNumeric(value.type) || value.type === "DateTime")) return undefined;
  const order = orderOf(value.type);
  if (order(constant, constant) !== 0) return undefined;
  const bound = { value: constant, isIncluded: operator.endsWith("=") };
  const interval: Interval = operator.startsWith("<") ? { high: bound } : { low: bound };
  return {
    kind: "within",
    key: part.key,
    valueKey: `${value.type} ${value.key}`,
    value: value.evaluate,
    blame,
    order,
    interval,
  };
}

/** `x >= 10` followed by `x < 20` is one test, so that a value finds its band without trying those below it. */
function bandOf(first: Test | undefined, second: Test): Test | undefined {
  if (first?.kind !== "within" || second.kind !== "within" || first.valueKey !== second.valueKey) return undefined;
  if (Object.keys(second.interval).some((side) => side in first.interval)) return undefined;
  return { ...first, key: `${first.key} and ${second.key}`, interval: { ...first.interval, ...second.interval } };
}
