import { WaybillError } from "../../base/index.ts";
import type { Block } from "./block.ts";
import { Defaults } from "./defaults.ts";
import { Expressions, originOf, type Workshop } from "./expressions.ts";
import { isCondition, plays, steers, writesXslt, type Functoid, type Input, type SourceInput } from "./grid.ts";
import { loopedBy, loopPath, type LoopPath } from "./loops.ts";
import { tag, type Markup } from "./markup.ts";
import type { SchemaNode } from "./schema-node.ts";
import { templateIn } from "./scripts.ts";

const mostNodesWritten = 200_000;

/** Writes the XSLT that makes each node of the target schema, in that schema's order. */
export class TargetWalk {
  readonly #shop: Workshop;
  readonly #expressions: Expressions;
  readonly #defaults: Defaults;
  #written = 0;

  constructor(shop: Workshop) {
    this.#shop = shop;
    this.#expressions = new Expressions(shop);
    this.#defaults = new Defaults(shop.options.defaults);
  }

  write(node: SchemaNode, block: Block): void {
    if (++this.#written > mostNodesWritten) {
      throw new WaybillError("map.too-large", {
        message: `The map makes over ${mostNodesWritten} different nodes.`,
        hint: 'If they are the defaults of a large schema, set GenerateDefaultFixedNodes="No".',
      });
    }
    const inputs = this.#inputsIn(node, block);
    const repeaters = inputs.filter((input): input is Functoid => plays(input, "looping", "table"));
    const tables = repeaters.filter((repeater) => plays(repeater, "table"));
    if (tables.length > 0) for (const table of tables) this.#writeRows(node, table, block);
    else if (repeaters[0]) this.#writeBranches(node, repeaters[0], block);
    else this.#writeOnce(node, node.parent ? this.#enter(this.#inferredLoops(node, block), block) : block);
  }

  #inferredLoops(node: SchemaNode, block: Block): LoopPath {
    return this.#shop.loops.inferred(node, block.stance.context, (input) => this.#counts(input, block));
  }

  #enter(loops: LoopPath, start: Block): Block {
    return loops.reduce((block, loop) => {
      if (loop.contains(block.stance.context)) return block;
      return block.loop(this.#shop.prefixes.path(block.stance.context, loop), loop);
    }, start);
  }

  /** A functoid's own loop also makes one pass over an optional field. */
  #enterChosen(source: SchemaNode | undefined, block: Block): Block {
    return source
      ? this.#enter([...loopPath(source), ...(source.optional && source.parent ? [source] : [])], block)
      : block;
  }

  #writeBranches(node: SchemaNode, looping: Functoid, block: Block): void {
    const handedDown = this.#shop.loops.handedDown(node);
    if (handedDown) return this.#writeOnce(node, this.#enter(loopPath(handedDown.loop).slice(0, -1), block));
    const all = loopedBy(looping);
    if (all.length === 0) this.#writeOnce(node, block);
    for (const current of all) {
      const branches = [...block.stance.branches, { current, all }];
      this.#writeOnce(node, this.#enterChosen(current, block).moved({ branches }));
    }
  }

  #writeRows(node: SchemaNode, table: Functoid, start: Block): void {
    if (!this.#expressions.accepts(table, node)) return;
    const block = this.#enterChosen(loopedBy(table)[0], start);
    for (const row of table.rows) {
      const inRow = block.moved({ rows: new Map([...block.stance.rows, [table, row]]) });
      const gate = table.entry.table?.gated ? row[0] : undefined;
      this.#writeOnce(node, gate ? this.#expressions.whenTrue(gate, inRow, node) : inRow);
    }
  }

  /** Under a Looping functoid with several inputs, each input has its own links. So has each of several tables. */
  #counts(input: Input, { stance }: Block): boolean {
    const drivers = plays(input, "looping", "table")
      ? loopedBy(input as Functoid)
      : this.#shop.loops.driversOf(input).map(({ node }) => node);
    const inBranch = stance.branches.every(({ current, all }) => {
      const owners = drivers.map((driver) => driver.lineage.findLast((step) => all.includes(step)));
      return owners.includes(current) || owners.every((owner) => owner === undefined || owner.contains(current));
    });
    const tables = this.#shop.loops.tablesOf(input);
    return (
      inBranch && (stance.rows.size === 0 || tables.length === 0 || tables.some((table) => stance.rows.has(table)))
    );
  }

  #inputsIn(node: SchemaNode, block: Block): readonly Input[] {
    return this.#shop.grid.inputsOf(node).filter((input) => this.#counts(input, block));
  }

  isMade(node: SchemaNode, block: Block): boolean {
    if (!this.#shop.grid.reaches(node)) return this.#defaults.within(node);
    return this.#inputsIn(node, block).length > 0 || node.children.some((child) => this.isMade(child, block));
  }

  /** One pass of the node's loops. */
  #writeOnce(node: SchemaNode, start: Block): void {
    const inputs = this.#inputsIn(node, start);
    const condition = inputs.find(isCondition);
    const block = condition ? this.#expressions.whenTrue(condition, start, node) : start;
    const values = inputs.filter((input) => !steers(input));
    const isReplaced = values.some((input) => writesXslt(input) || plays(input, "mass-copy"));
    const children = isReplaced ? [] : node.children.filter((child) => this.isMade(child, block));
    const preset = values.length === 0 ? this.#defaults.valueOf(node) : undefined;
    if (preset !== undefined) values.push({ kind: "constant", value: preset });

    const mayBeNil = values.some((input) => plays(input, "nil") || carriesNil(input, node));
    if (children.length > 0 || (node.children.length > 0 && !isReplaced && !mayBeNil))
      this.#writeRecord(node, children, values, block);
    else if (node.isRecord && values.length === 0) this.#open(node, block);
    else for (const input of values) this.#writeField(node, input, block);
  }

  /** A record is made once, whatever becomes of the links into it. Their text follows its children. */
  #writeRecord(node: SchemaNode, children: readonly SchemaNode[], values: readonly Input[], start: Block): void {
    const block = this.#open(node, start);
    for (const nil of values.filter((input) => plays(input, "nil")))
      this.#markNil(this.#whenNil(nil as Functoid, block, node));
    for (const attribute of children.filter((child) => child.isAttribute)) this.write(attribute, block);
    this.#writeElements(
      children.filter((child) => !child.isAttribute),
      block,
    );
    for (const input of values.filter((each) => !plays(each, "nil"))) {
      const value = this.#expressions.value(input, block, node);
      value.block.add(textOf(input, value.xpath));
    }
  }

  /** With PreserveSequenceOrder, neighbours that follow members of one repeating group share a loop over the group. */
  #writeElements(elements: readonly SchemaNode[], block: Block): void {
    const { options, prefixes } = this.#shop;
    const members = elements.map((element) =>
      options.preserveSequenceOrder && element.grouping.repeating ? this.#groupMemberFor(element, block) : undefined,
    );
    for (let start = 0, end = 1; start < elements.length; start = end++) {
      const group = members[start]?.grouping.repeating;
      while (group && members[end]?.grouping.repeating === group) end++;
      if (end - start === 1) {
        this.write(elements[start]!, block);
        continue;
      }
      const shared = members.slice(start, end) as SchemaNode[];
      const outer = this.#enter(loopPath(shared[0]!).slice(0, -1), block);
      const select = [...new Set(shared)].map((member) => prefixes.path(outer.stance.context, member)).join(" | ");
      const each = outer.loop(select, shared[0]!);
      for (const [index, member] of shared.entries()) {
        this.write(
          elements[start + index]!,
          each.when(`self::${prefixes.qualify(member.declaration)}`).moved({ context: member }),
        );
      }
    }
  }

  #groupMemberFor(element: SchemaNode, block: Block): SchemaNode | undefined {
    const looping = this.#inputsIn(element, block).find((input) => plays(input, "looping"));
    const loops = looping ? loopedBy(looping as Functoid) : this.#inferredLoops(element, block);
    return looping && loops.length > 1
      ? undefined
      : loops.find((loop) => loop.grouping.repeating && !loop.contains(block.stance.context));
  }

  /** Each link into a field makes the field once more. */
  #writeField(node: SchemaNode, input: Input, block: Block): void {
    if (input.kind === "node") return this.#writeLinked(node, input, block);
    if (input.kind === "functoid" && writesXslt(input)) return this.#writeXslt(node, input, block);
    if (input.kind === "functoid" && plays(input, "nil"))
      return this.#markNil(this.#open(node, this.#whenNil(input, block, node)));
    if (input.kind === "functoid" && plays(input, "mass-copy"))
      return this.#copyInto(this.#open(node, block), input, node);
    const value = this.#expressions.value(input, block, node);
    this.#open(node, value.block).add(textOf(input, value.xpath));
  }

  #writeLinked(node: SchemaNode, link: SourceInput, start: Block): void {
    const { prefixes } = this.#shop;
    const path = prefixes.path(start.stance.context, link.node);
    let block = link.node.optional && !link.node.contains(start.stance.context) ? start.when(path) : start;
    if (carriesNil(link, node)) {
      const choice = block.open("xsl:choose");
      this.#markNil(this.#open(node, choice.open("xsl:when", { test: `${path}/@${prefixes.nil} = 'true'` })));
      block = choice.open("xsl:otherwise");
    }
    this.#open(node, block).add(textOf(link, this.#expressions.value(link, block, node).xpath));
  }

  #writeXslt(node: SchemaNode, functoid: Functoid, start: Block): void {
    const { code, language } = functoid.entry.script!;
    const origin = originOf(functoid, node);
    if (language === "Xslt") return start.add({ verbatim: code, origin });
    const template = templateIn(code);
    if (!template || template.parameters.length < functoid.inputs.length) {
      const fault = `it needs a named xsl:template with a parameter for each of its ${functoid.inputs.length} inputs. Correct it.`;
      this.#expressions.refuse(functoid, node, "map.functoid-inputs", fault);
      return;
    }
    const { xpaths, block } = this.#expressions.strings(functoid.inputs, start, node);
    const parameters = xpaths.map((select, index) =>
      tag("xsl:with-param", { name: template.parameters[index], select }),
    );
    block.add({ ...tag("xsl:call-template", { name: template.name }, parameters), origin });
  }

  #copyInto(block: Block, massCopy: Functoid, node: SchemaNode): void {
    if (!this.#expressions.accepts(massCopy, node)) return;
    const path = this.#shop.prefixes.path(block.stance.context, (massCopy.inputs[0] as SourceInput).node);
    block.add(tag("xsl:copy-of", { select: `${path}/@*` }), tag("xsl:copy-of", { select: `${path}/*` }));
  }

  #whenNil(nil: Functoid, block: Block, node: SchemaNode): Block {
    if (!node.nillable)
      this.#expressions.refuse(nil, node, "map.not-nillable", "that node is not nillable. Make it so in the schema.");
    return nil.inputs[0] ? this.#expressions.whenTrue(nil.inputs[0], block, node) : block;
  }

  #markNil(block: Block): void {
    block.add({ ...tag("xsl:attribute", { name: this.#shop.prefixes.nil }), text: "true" });
  }

  #open(node: SchemaNode, block: Block): Block {
    const name = this.#shop.prefixes.qualify(node.declaration);
    return node.isAttribute ? block.open("xsl:attribute", { name }) : block.open(name);
  }
}

function carriesNil(input: Input, target: SchemaNode): boolean {
  return input.kind === "node" && input.copy !== "name" && input.node.nillable && target.nillable;
}

function textOf(input: Input, select: string): Markup {
  return input.kind === "constant" ? { ...tag("xsl:text"), text: input.value } : tag("xsl:value-of", { select });
}
