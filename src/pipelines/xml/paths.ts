import type { Step } from "../../schemas/index.ts";
import { interned, type XmlName, type XmlReader } from "../../xml/index.ts";

interface NameTest {
  readonly name: string | undefined;
  readonly namespace: string | undefined;
  /** 0 for any. */
  readonly position: number;
}

/** A path from a root element, with its names interned so that they compare by address. */
export interface Path {
  readonly elements: readonly NameTest[];
  readonly attribute: NameTest | undefined;
}

export function compilePath(steps: readonly Step[]): Path {
  const testOf = ({ name, namespace, position = 0 }: Step): NameTest => ({
    name: name && interned(name),
    namespace: namespace && interned(namespace),
    position,
  });
  const attribute = steps.find((step) => step.attribute);
  return { elements: steps.filter((step) => !step.attribute).map(testOf), attribute: attribute && testOf(attribute) };
}

export const Match = { None: 0, OnTheWay: 1, Arrived: 2 } as const;
export type Match = (typeof Match)[keyof typeof Match];

/** Follows one path through the start tags of one document. */
export class PathCursor {
  readonly path: Path;
  /** How many of the open elements lie on the path. */
  #reached = 0;
  /** For each step with a position, the matching siblings so far. */
  #counts: number[] | undefined = undefined;

  constructor(path: Path) {
    this.path = path;
  }

  /** `level` is 0 for the root. The content of an element that gave `None` may be left out. */
  enter(name: XmlName, level: number): Match {
    if (this.#reached < level) return Match.None;
    const { elements } = this.path;
    const test = elements[level];
    if (test === undefined) return Match.None;
    this.#reached = level;
    if (!passes(test, name)) return Match.None;
    if (this.#counts && this.#counts.length > level + 1) this.#counts.length = level + 1;
    if (test.position > 0) {
      const counts = (this.#counts ??= []);
      if ((counts[level] = (counts[level] ?? 0) + 1) !== test.position) return Match.None;
    }
    this.#reached = level + 1;
    return level + 1 === elements.length ? Match.Arrived : Match.OnTheWay;
  }
}

/** The index of the attribute of the current start tag that passes the test, or -1. */
export function findAttribute(reader: XmlReader, test: NameTest): number {
  for (let index = 0; index < reader.attributeCount; index++) {
    if (passes(test, reader.attributeName(index))) return index;
  }
  return -1;
}

function passes({ name, namespace }: NameTest, found: XmlName): boolean {
  return (name === undefined || name === found.local) && (namespace === undefined || namespace === found.namespace);
}
