import type { FindingKind } from "../../base/index.ts";
import { customFunctoidPrefix } from "../functoids/catalog.ts";
import type { Block } from "./block.ts";
import { isCondition, plays, writesXslt, type Functoid, type Grid, type Input, type SourceInput } from "./grid.ts";
import { indexedBy, loopPath, type Loops } from "./loops.ts";
import type { MapOptions } from "./map-file.ts";
import { tag, xpathLiteral, type Origin } from "./markup.ts";
import type { Prefixes } from "./prefixes.ts";
import type { SchemaNode } from "./schema-node.ts";
import { entryMethod, type Scripts } from "./scripts.ts";

/** What the writing of one stylesheet shares. */
export interface Workshop {
  readonly grid: Grid;
  readonly loops: Loops;
  readonly prefixes: Prefixes;
  readonly scripts: Scripts;
  readonly options: MapOptions;
}

/** A Value Mapping functoid gives a value only under a condition, so a value may hold only in a deeper block. */
export interface Value {
  readonly xpath: string;
  readonly block: Block;
}

/** Turns inputs into XPath, adding to a block the variables and conditions that they need. */
export class Expressions {
  readonly #shop: Workshop;
  readonly #pure = new Map<Functoid, boolean>();
  #variables = 0;
  #totals = 0;

  constructor(shop: Workshop) {
    this.#shop = shop;
  }

  /** `target` is the node that the value is for, which findings name. */
  value(input: Input, block: Block, target: SchemaNode): Value {
    if (input.kind === "constant") return { xpath: xpathLiteral(input.value), block };
    if (input.kind === "node") return { xpath: this.#read(input, block), block };
    const known = block.recall(input);
    if (known) return { xpath: known, block };
    if (!this.accepts(input, target)) return { xpath: "''", block };

    const value = this.#evaluate(input, block, target);
    const isPure = this.#isPure(input);
    if (isPure && (input.uses === 1 || /^(\$[\w:]+|'[^']*')$/.test(value.xpath))) return value;
    // Users' code may keep state, so it is called for each use, in the order of the target's nodes.
    const xpath = this.#bind(value.xpath, value.block, originOf(input, target));
    if (isPure) value.block.remember(input, xpath);
    return { xpath, block: value.block };
  }

  /** Each as a string, which is how BizTalk hands values to users' code. */
  strings(inputs: readonly Input[], block: Block, target: SchemaNode): { xpaths: string[]; block: Block } {
    const values = this.#values(inputs, block, target);
    const xpaths = values.xpaths.map((xpath, index) =>
      inputs[index]!.kind === "constant" ? xpath : `string(${xpath})`,
    );
    return { xpaths, block: values.block };
  }

  /** The block in which an input's text is `true`. */
  whenTrue(input: Input, block: Block, target: SchemaNode): Block {
    const value = this.value(input, block, target);
    return value.block.when(truthOf(input, value.xpath));
  }

  /** Reports a functoid whose inputs are not those that it takes. */
  accepts(functoid: Functoid, target: SchemaNode): boolean {
    const { inputs, type } = functoid;
    const [least, most] = type.inputs;
    if (inputs.length < least || inputs.length > most) {
      const wanted = least === most ? least : `${least} to ${most}`;
      this.refuse(
        functoid,
        target,
        "map.functoid-inputs",
        `it takes ${wanted} inputs and has ${inputs.length}. Correct its links.`,
      );
    } else if (type.takesNode && inputs[0]!.kind !== "node") {
      this.refuse(
        functoid,
        target,
        "map.functoid-inputs",
        "its first input must be a link from a source node. Redraw it.",
      );
    } else return true;
    return false;
  }

  refuse(
    functoid: Functoid,
    target: SchemaNode,
    code: string,
    fault: string,
    kind: FindingKind = "invalid",
    symbol?: string,
  ): string {
    const { title, place } = originOf(functoid, target);
    this.#shop.grid.report(code, kind, `${title}: ${fault}`, place, symbol);
    return "''";
  }

  #values(inputs: readonly Input[], start: Block, target: SchemaNode): { xpaths: string[]; block: Block } {
    let block = start;
    const xpaths = inputs.map((input) => {
      const value = this.value(input, block, target);
      block = value.block;
      return value.xpath;
    });
    return { xpaths, block };
  }

  #read({ node, copy }: SourceInput, block: Block, picks?: ReadonlyMap<SchemaNode, string>): string {
    if (copy === "name") return xpathLiteral(node.name);
    const path = this.#shop.prefixes.path(block.stance.context, node, picks);
    if (copy === "all-text" || node.isAttribute) return path;
    return path === "." ? "text()" : `${path}/text()`;
  }

  #bind(select: string, block: Block, origin?: Origin): string {
    const name = `var:value${++this.#variables}`;
    block.add({ ...tag("xsl:variable", { name, select }), origin });
    return `$${name}`;
  }

  #isPure(input: Input): boolean {
    if (input.kind !== "functoid") return true;
    const pure =
      this.#pure.get(input) ??
      (!plays(input, "script", "custom", "lookup", "assert", "xpath") &&
        input.inputs.every((each) => this.#isPure(each)));
    this.#pure.set(input, pure);
    return pure;
  }

  #evaluate(functoid: Functoid, block: Block, target: SchemaNode): Value {
    const { prefixes } = this.#shop;
    const { inputs, type } = functoid;
    const [first] = inputs;
    const here = (xpath: string): Value => ({ xpath, block });
    const toFirst = (): string => prefixes.path(block.stance.context, (first as SourceInput).node);
    switch (type.role) {
      case "function":
      case "lookup":
      case "assert": {
        const args = this.#values(inputs, block, target);
        const plain = inputs.every(isCondition) ? type.ofBooleans?.(args.xpaths) : undefined;
        return { xpath: plain ?? `functoid:${type.call}(${args.xpaths.join(", ")})`, block: args.block };
      }
      case "custom":
      case "script":
        return this.#callUserCode(functoid, block, target);
      case "existence": {
        if (first!.kind === "node") return here(`boolean(${toFirst()})`);
        const value = this.value(first!, block, target);
        return { xpath: `boolean(${value.xpath})`, block: value.block };
      }
      case "is-nil":
        return here(`(${toFirst()}/@${prefixes.nil} = 'true')`);
      case "iteration":
        return here("position()");
      case "count":
        return here(
          this.#oncePer(
            undefined,
            functoid,
            block,
            () => `count(${prefixes.path(undefined, (first as SourceInput).node)})`,
          ),
        );
      case "xpath":
        return first!.kind === "constant"
          ? here(`(${first!.value})`)
          : here(this.refuse(functoid, target, "map.functoid-inputs", "its XPath must be a constant. Type it in."));
      case "mapping":
      case "flattening":
        return this.#mapValue(functoid, block, target);
      case "index":
        return this.#pick(functoid, block, target);
      case "cumulative":
        return here(this.#cumulate(functoid, block, target));
      case "column":
        return this.#column(functoid, block, target);
      default:
        return here(
          this.refuse(functoid, target, "map.functoid-output", "it gives no value. Link it straight to a target node."),
        );
    }
  }

  /** What depends only on the occurrence of `scope` is worked out before the loops inside that, which keeps them linear. */
  #oncePer(scope: SchemaNode | undefined, functoid: Functoid, block: Block, select: (site: Block) => string): string {
    const loops = scope ? loopPath(scope) : [];
    const site =
      block.stance.beforeLoops.find(({ stance }) => loops.every((loop) => loop.contains(stance.context))) ?? block;
    const variable = site.recall(functoid) ?? this.#bind(select(site), site);
    site.remember(functoid, variable);
    return variable;
  }

  #mapValue({ inputs: [condition, mapped] }: Functoid, block: Block, target: SchemaNode): Value {
    const test = this.value(condition!, block, target);
    const truth = truthOf(condition!, test.xpath);
    if (this.#shop.options.optimizeValueMapping) return this.value(mapped!, test.block.when(truth), target);
    const value = this.value(mapped!, test.block, target);
    return { xpath: value.xpath, block: value.block.when(truth) };
  }

  #pick(functoid: Functoid, start: Block, target: SchemaNode): Value {
    const [field, ...positions] = functoid.inputs;
    const { xpaths, block } = this.#values(positions, start, target);
    // A position is worked out in the current context, not in that of the predicate.
    const predicates = xpaths.map(
      (xpath) => `[${/^'(\d+)'$/.exec(xpath)?.[1] ?? this.#bind(`number(${xpath})`, block)}]`,
    );
    const picks = new Map(indexedBy(functoid).map((level, index) => [level, predicates[index]!]));
    return { xpath: this.#read(field as SourceInput, block, picks), block };
  }

  #cumulate(functoid: Functoid, block: Block, target: SchemaNode): string {
    const { loop, scope } = this.#shop.loops.gathering(functoid);
    const { call } = functoid.type;
    const gather = (outer: Block): string => {
      const total = this.#totals++;
      this.#bind(`functoid:Init${call}(${total})`, outer);
      const each = loop ? outer.loop(this.#gathered(loop, scope, outer), loop) : outer;
      const value = this.value(functoid.inputs[0]!, each, target);
      this.#bind(`functoid:AddTo${call}(${total}, ${value.xpath})`, value.block);
      return `functoid:Get${call}(${total})`;
    };
    const isMovable = loop && this.#isPure(functoid) && block.stance.rows.size === 0;
    return isMovable ? this.#oncePer(scope, functoid, block, gather) : this.#bind(gather(block), block);
  }

  /** The path to every occurrence of `loop` in the current `scope`, which goes up to the scope even from inside the loop. */
  #gathered(loop: SchemaNode, scope: SchemaNode | undefined, { stance }: Block): string {
    const { prefixes } = this.#shop;
    if (!scope) return prefixes.path(undefined, loop);
    return prefixes.path(stance.context, loop, new Map([[loop.lineage[scope.lineage.length]!, ""]]));
  }

  #column(functoid: Functoid, block: Block, target: SchemaNode): Value {
    const [table, column] = functoid.inputs;
    const row = block.stance.rows.get(table!);
    const cell = row?.[Number(column?.kind === "constant" && column.value) - 1];
    if (cell)
      return this.value(
        cell.kind === "node" && cell.copy === "text" ? { ...cell, copy: "all-text" } : cell,
        block,
        target,
      );
    const fault = row
      ? `its second input must be a column number from 1 to ${row.length}. Correct it.`
      : "its first input must be a Table Looping functoid that is linked to a record around that node. Redraw the links.";
    return { xpath: this.refuse(functoid, target, "map.functoid-inputs", fault), block };
  }

  #callUserCode(functoid: Functoid, start: Block, target: SchemaNode): Value {
    const { xpaths, block } = this.strings(functoid.inputs, start, target);
    const callee = this.#calleeOf(functoid, target);
    return { xpath: callee === "''" ? callee : `${callee}(${xpaths.join(", ")})`, block };
  }

  #calleeOf(functoid: Functoid, target: SchemaNode): string {
    const { fid, script } = functoid.entry;
    if (functoid.type.role === "custom") return `standIn:${customFunctoidPrefix}${fid.replace(/[^\w-]/g, "")}`;
    const refuse = (code: string, fault: string, kind?: FindingKind, symbol?: string): string =>
      this.refuse(functoid, target, code, fault, kind, symbol);
    if (writesXslt(functoid))
      return refuse("map.functoid-output", "XSLT gives no value. Link it straight to a target node.");
    if (script?.language === "CSharp") {
      this.#shop.scripts.noteUse(script, originOf(functoid, target));
      const method = entryMethod(script.code, functoid.inputs.length);
      return method ? `userCSharp:${method}` : refuse("map.empty-script", "its C# declares no method. Write one.");
    }
    if (script?.language === "ExternalAssembly" && script.className && script.method) {
      return `${this.#shop.scripts.prefixOf(script.className)}:${script.method}`;
    }
    if (script?.language !== "VbNet" && script?.language !== "JScript") {
      return refuse("map.empty-script", "it has no script of an enabled type. Configure it in the Mapper.");
    }
    const language = script.language === "VbNet" ? "VB.NET" : "JScript.NET";
    const name = /^[^'/\n]*?\bfunction\s+(\w+)/im.exec(script.code)?.[1] ?? language;
    return refuse(
      "map.script-language",
      `${name} is inline ${language}, which is not supported. Rewrite it in C#.`,
      "unsupported",
      name,
    );
  }
}

export function originOf(functoid: Functoid, target: SchemaNode): Origin {
  return {
    title: `${functoid.title}, for ${target.path}`,
    place: functoid.entry.script?.place ?? functoid.entry.place,
  };
}

function truthOf(input: Input, xpath: string): string {
  if (isCondition(input)) return xpath;
  return `${input.kind === "node" ? xpath : `string(${xpath})`} = 'true'`;
}
