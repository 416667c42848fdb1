import { asValue, type Code, literal, type XmlElement } from "../../../xml/index.ts";
import { Fragment, Recorder } from "../output/fragment.ts";
import { contentOf, invalid, isXslt, nameOf } from "./grammar.ts";
import { expression, type Scope, withVariable } from "./scope.ts";

export type Content = readonly (XmlElement | string)[];

/** Gives the statements for one element. `body` compiles whatever is nested in it. */
export type Instruction = (element: XmlElement, scope: Scope, body: BodyCompiler) => string;

export function writeText({ textTarget }: Scope, js: string): string {
  return textTarget ? `${textTarget} += ${js};` : `o.text(${js});`;
}

const textWriters = new Set(["text", "value-of", "number"]);
const silent = new Set(["variable", "sort", "message"]);
const transparent = new Set(["if", "choose", "when", "otherwise", "for-each"]);

function writesOnlyText(item: XmlElement | string): boolean {
  if (typeof item === "string") return true;
  if (!isXslt(item) || item.attribute("disable-output-escaping")?.trim() === "yes") return false;
  return (
    textWriters.has(item.local) ||
    silent.has(item.local) ||
    (transparent.has(item.local) && item.content.every(writesOnlyText))
  );
}

/** Compiles sequences of instructions, and the variables that they bind. */
export class BodyCompiler {
  private readonly instruction: Instruction;

  constructor(instruction: Instruction) {
    this.instruction = instruction;
  }

  /** The statements for an element's content. */
  of(element: XmlElement, scope: Scope): string {
    return this.sequence(contentOf(element), scope);
  }

  sequence(content: Content, outer: Scope): string {
    const { findings, program } = outer.symbols;
    let scope = outer;
    const statements = content.map((item, index) => {
      if (typeof item === "string") return writeText(scope, literal(item).js);
      if (!isXslt(item, "variable")) {
        const inner = { ...scope, isLast: outer.isLast && index === content.length - 1 };
        return findings.within(item, () => this.instruction(item, inner, this));
      }
      const value = this.value(item, scope);
      const js = `v${program.unique()}`;
      scope = findings.within(item, () => withVariable(scope, nameOf(item), { js, type: value.type })) ?? scope;
      return `${outer.symbols.mark(item)} const ${js} = ${value.js};`;
    });
    return statements.join("\n");
  }

  /** The value of a variable or parameter. After a fault it is still something, so that its uses raise no more. */
  value(element: XmlElement, scope: Scope): Code {
    const { findings, program } = scope.symbols;
    const compile = (): Code => {
      const content = contentOf(element);
      if (element.attribute("select") !== undefined) {
        if (content.length === 0) return expression(scope, element, "select");
        throw invalid(`${element.qualified} has both "select" and content.`, "Remove one of the two.");
      }
      if (content.length === 0) return literal("");
      const js = content.every(writesOnlyText)
        ? `new ${program.constant(Fragment)}(${this.text(element, scope)})`
        : `${this.recorded(element, scope)}.toFragment()`;
      return { js, type: "any", uses: 0 };
    };
    return findings.within(element, compile) ?? { js: "undefined", type: "any", uses: 0 };
  }

  /** The value of a parameter, whose type its user cannot know. */
  argument(element: XmlElement, scope: Scope): string {
    return asValue(this.value(element, scope));
  }

  /** An expression for the text that an element's content makes. */
  text(element: XmlElement, scope: Scope): string {
    const content = contentOf(element);
    if (!content.every(writesOnlyText)) return `${this.recorded(element, scope)}.toText()`;
    const textTarget = `x${scope.symbols.program.unique()}`;
    const statements = this.sequence(content, { ...scope, textTarget, isLast: false });
    return `(() => { let ${textTarget} = ""; ${statements} return ${textTarget}; })()`;
  }

  /** An expression for a `Recorder` that has taken an element's content. */
  recorded(element: XmlElement, scope: Scope): string {
    const statements = this.of(element, { ...scope, textTarget: undefined, isLast: false, written: undefined });
    return `((o) => { ${statements} return o; })(new ${scope.symbols.program.constant(Recorder)}())`;
  }
}
