import { parse } from "@babel/parser";
import type { Node, Program } from "@babel/types";
import { SourceMap, type SourceMapSegment } from "magic-string";
import type { Finding } from "../../../base/index.ts";
import type { StepLabel } from "../blueprint.ts";
import { Bindings, countBefore } from "./bindings.ts";

/** A stretch of the author's text. A node is one. */
export type Span = Pick<Node, "start" | "end">;

/** Generated text, with stretches of the author's in it. */
export type Text = readonly (string | Span)[];

/** Stops the compiling of one statement. */
class Refusal extends Error {
  readonly finding: Finding;

  constructor(finding: Finding) {
    super(finding.message);
    this.finding = finding;
  }
}

const longestName = 60;
const lineBreak = /\r\n|[\n\r\u2028\u2029]/g;
const token = /\r\n|[\n\r\u2028\u2029]|[\w$]+|[^]/g;

export class SourceFile {
  readonly path: string;
  readonly text: string;
  readonly program: Program;
  readonly bindings: Bindings;
  readonly findings: Finding[] = [];
  readonly #lineStarts: number[];

  /** Throws a `SyntaxError`. */
  constructor(path: string, text: string) {
    this.path = path;
    this.text = text;
    const plugins = ["typescript", "decorators"] as const;
    this.program = parse(text, { sourceType: "module", attachComment: false, plugins: [...plugins] }).program;
    this.bindings = new Bindings(this.program);
    this.#lineStarts = [0, ...Array.from(text.matchAll(lineBreak), (found) => found.index + found[0].length)];
  }

  refusal(code: string, node: Node, message: string): Refusal {
    const { line, column } = this.label(node, "");
    return new Refusal({ code: `flow.${code}`, kind: "invalid", message, file: this.path, line, column });
  }

  report(code: string, node: Node, message: string): void {
    this.findings.push(this.refusal(code, node, message).finding);
  }

  /** Notes a refusal and goes on, so that one run finds them all. */
  recovering(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.findings.push(error.finding);
    }
  }

  label(node: Node, name = this.excerpt(node), isTraced = true): StepLabel {
    return { name, line: node.loc!.start.line, column: node.loc!.start.column + 1, isTraced };
  }

  /** On one line, and short. */
  excerpt({ start, end }: Span): string {
    const line = this.text.slice(start!, Math.min(end!, start! + 10 * longestName)).replace(/\s+/g, " ");
    const plain = line.trim().replace(/;$/, "");
    return plain.length > longestName ? `${plain.slice(0, longestName - 1)}…` : plain;
  }

  /** The text with a source map, by which errors and stack traces name the author's lines. */
  print(parts: Text): string {
    const mappings: SourceMapSegment[][] = [[]];
    let [output, column] = ["", 0];
    for (const part of parts) {
      const isOwn = typeof part !== "string";
      const text = isOwn ? this.text.slice(part.start!, part.end!) : part;
      let line = isOwn ? countBefore(this.#lineStarts, (start) => start <= part.start!) - 1 : 0;
      for (const { 0: word, index } of text.matchAll(token)) {
        if (isOwn) mappings.at(-1)!.push([column, 0, line, part.start! + index - this.#lineStarts[line]!]);
        column += word.length;
        if (word.search(lineBreak) < 0) continue;
        mappings.push([]);
        [line, column] = [line + 1, 0];
      }
      output += text;
    }
    const map = new SourceMap({ sources: [encodeURIComponent(this.path.split("/").at(-1)!)], names: [], mappings });
    return `${output}\n//# sourceMappingURL=${map.toUrl()}\n`;
  }
}

/** The text of `whole`, with some stretches of it replaced. They are in order. */
export function spliced<Part>(whole: Span, replacements: readonly [Span, readonly Part[]][]): (Part | Span)[] {
  let start = whole.start;
  const parts = replacements.flatMap(([span, replacement]) => {
    const before = { start, end: span.start };
    start = span.end;
    return [before, ...replacement];
  });
  return [...parts, { start, end: whole.end }];
}
