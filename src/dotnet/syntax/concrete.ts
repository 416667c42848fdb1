import type { TreeCursor } from "web-tree-sitter";
import type { Place } from "../../base/index.ts";
import type { Unsupported } from "./tree.ts";

/** A node of tree-sitter's tree, copied out of WebAssembly memory so that the tree can be freed at once. */
export class Concrete {
  readonly type: string;
  readonly field: string | null;
  readonly isNamed: boolean;
  readonly isMissing: boolean;
  readonly start: number;
  readonly end: number;
  readonly children: Concrete[] = [];
  readonly source: SourceText;

  constructor(cursor: TreeCursor, source: SourceText) {
    this.type = cursor.nodeType;
    this.field = cursor.currentFieldName;
    this.isNamed = cursor.nodeIsNamed;
    this.start = cursor.startIndex;
    this.end = cursor.endIndex;
    this.isMissing = this.start === this.end && cursor.nodeIsMissing;
    this.source = source;
    if (!cursor.gotoFirstChild()) return;
    do {
      const child = new Concrete(cursor, source);
      if (child.type !== "comment") this.children.push(child);
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
  }

  get text(): string {
    return this.source.text.slice(this.start, this.end);
  }

  /** The text as an identifier, in which a leading @ is no part of the name. */
  get name(): string {
    return this.text.replace(/^@/, "");
  }

  get at(): Place {
    return this.source.placeOf(this.start);
  }

  get named(): Concrete[] {
    return this.children.filter((child) => child.isNamed);
  }

  optional(field: string): Concrete | undefined {
    return this.children.find((child) => child.field === field);
  }

  get(field: string): Concrete {
    return this.optional(field)!;
  }

  child(type: string): Concrete | undefined {
    return this.children.find((child) => child.type === type);
  }

  all(type: string): Concrete[] {
    return this.children.filter((child) => child.type === type);
  }

  /** The first named child after a token, such as the value after `=`. */
  after(token: string): Concrete | undefined {
    const index = this.children.findIndex((child) => child.type === token);
    return index < 0 ? undefined : this.children.slice(index + 1).find((child) => child.isNamed || isSelf(child));
  }

  /** The children that are expressions or other syntax, rather than punctuation. */
  get operands(): Concrete[] {
    return this.children.filter((child) => child.isNamed || isSelf(child));
  }

  search(test: (node: Concrete) => boolean, found: Concrete[] = []): Concrete[] {
    if (test(this)) found.push(this);
    for (const child of this.children) child.search(test, found);
    return found;
  }

  unsupported(what: string = this.type.replaceAll("_", " ")): Unsupported {
    return { kind: "unsupported", at: this.at, what };
  }
}

// The grammar makes these two expressions bare tokens.
function isSelf(node: Concrete): boolean {
  return node.type === "this" || node.type === "base";
}

export class SourceText {
  readonly text: string;
  private readonly origin: Place;
  private readonly lineStarts: number[];

  constructor(text: string, origin: Place) {
    this.text = text;
    this.origin = origin;
    this.lineStarts = [0, ...Array.from(text.matchAll(/\n/g), (match) => match.index + 1)];
  }

  placeOf(offset: number): Place {
    let low = 0;
    for (let high = this.lineStarts.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (this.lineStarts[middle]! <= offset) low = middle;
      else high = middle - 1;
    }
    return { file: this.origin.file, line: (this.origin.line ?? 1) + low, column: offset - this.lineStarts[low]! + 1 };
  }
}
