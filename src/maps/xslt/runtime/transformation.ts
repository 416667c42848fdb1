import { defaultLimits, type Limits, type Place, WaybillError } from "../../../base/index.ts";
import {
  anyNode,
  appendDocument,
  children,
  Evaluation,
  inDocumentOrder,
  isNodeSet,
  type NodeFunction,
  NodeIndex,
  NodeKind,
  type NodeSet,
  toText,
  type TreeOptions,
  type XmlNode,
  type XmlTree,
  type XPathValue,
} from "../../../xml/index.ts";
import { Fragment } from "../output/fragment.ts";
import { copyDeep, type Output, type OutputSettings } from "../output/output.ts";
import type { Documents } from "./documents.ts";
import type { Mode, Parameters, PrecedenceRange } from "./rules.ts";

export interface TransformOptions {
  readonly limits?: Limits;
  /** Values for the top-level `xsl:param`s, by name: `name` or `{namespace}name`. */
  readonly parameters?: Readonly<Record<string, string | number | boolean>>;
  /** Laid over what `xsl:output` says. */
  readonly output?: OutputSettings;
  /** Keeps the input's white space between tags. BizTalk drops it, and so that is the default. */
  readonly keepsSpace?: boolean;
  readonly onMessage?: (text: string) => void;
  /** Anything that extension functions need for this run. */
  readonly host?: unknown;
}

export interface Global {
  readonly name: string;
  readonly isParameter: boolean;
  /** It calls an extension function, so it is evaluated even if it is never used. */
  readonly hasEffects: boolean;
  readonly compute: NodeFunction<XPathValue>;
}

export interface Key {
  readonly matches: NodeFunction<boolean>;
  readonly use: NodeFunction<XPathValue>;
}

/** A stylesheet, as the compiler hands it over. */
export interface Executable {
  /** The first is the default mode. */
  readonly modes: readonly Mode[];
  readonly globals: readonly Global[];
  readonly keys: ReadonlyMap<string, readonly Key[]>;
  readonly documents: Documents;
  readonly places: readonly Place[];
  readonly output: OutputSettings;
  readonly stripsSpace: TreeOptions["stripsSpace"];
}

const inProgress = Symbol("in progress");

/** One run of a stylesheet. Compiled code knows it as `r`. */
export class Transformation extends Evaluation {
  /** The instruction that is running, as an index into `places`. */
  at = 0;
  readonly options: TransformOptions;
  private readonly executable: Executable;
  private readonly globals: (XPathValue | typeof inProgress | undefined)[] = [];
  private readonly states: unknown[] = [];
  private keyIndexes: Map<string, Map<XmlNode, NodeIndex | typeof inProgress>> | undefined = undefined;
  private rootsByFile: Map<string, XmlNode> | undefined = undefined;

  constructor(tree: XmlTree, executable: Executable, options: TransformOptions) {
    super(tree);
    this.executable = executable;
    this.options = options;
  }

  start(output: Output): void {
    this.executable.globals.forEach(({ hasEffects }, index) => hasEffects && this.global(index));
    this.applyTemplates(output, 0, [0], undefined);
  }

  applyTemplates(output: Output, mode: number, nodes: NodeSet, parameters: Parameters | undefined): void {
    const rules = this.executable.modes[mode]!;
    for (let index = 0; index < nodes.length; index++) {
      const node = nodes[index]!;
      const template = rules.find(this, node, undefined);
      if (template) template(this, this.tree, output, node, index + 1, nodes.length, parameters);
      else this.applyBuiltIn(output, mode, node);
    }
  }

  applyImports(
    output: Output,
    mode: number,
    range: PrecedenceRange,
    node: XmlNode,
    position: number,
    size: number,
  ): void {
    const template = this.executable.modes[mode]!.find(this, node, range);
    if (template) template(this, this.tree, output, node, position, size, undefined);
    else this.applyBuiltIn(output, mode, node);
  }

  copyOf(output: Output, value: XPathValue): void {
    if (isNodeSet(value)) for (const node of value) copyDeep(this.tree, node, output);
    else if (value instanceof Fragment) value.copyTo(output);
    else output.text(toText(this.tree, value));
  }

  global(index: number): XPathValue {
    const known = this.globals[index];
    if (known !== undefined && known !== inProgress) return known;
    const { name, isParameter, compute } = this.executable.globals[index]!;
    if (known === inProgress) throw circular(`variable $${name}`);
    this.globals[index] = inProgress;
    const { parameters = {} } = this.options;
    const given = isParameter && Object.hasOwn(parameters, name) ? parameters[name] : undefined;
    return (this.globals[index] = given ?? compute(this, this.tree, 0));
  }

  /** What `create` made for this run when `site` first asked. */
  state<T>(site: number, create: (run: Transformation) => T): T {
    return (this.states[site] ??= create(this)) as T;
  }

  key(name: string, context: XmlNode, values: XPathValue): NodeSet {
    const root = this.tree.root(context);
    let index = this.keyIndexes?.get(name)?.get(root);
    if (index === inProgress) throw circular(`key "${name}"`);
    index ??= this.indexKey(name, root);
    return index.find(values);
  }

  /** `base` is the file that a relative name starts from, unless the name or `baseNode` is in a loaded document. */
  documents(names: XPathValue, base: string, baseNode?: XmlNode): NodeSet {
    const { tree } = this;
    const baseOf = (node: XmlNode | undefined): string => {
      const root = node === undefined || node < 0 ? undefined : tree.root(node);
      return [...(this.rootsByFile ?? [])].find((entry) => entry[1] === root)?.[0] ?? base;
    };
    if (!isNodeSet(names)) return [this.load(toText(tree, names), baseOf(baseNode))];
    return inDocumentOrder(names.map((node) => this.load(tree.text(node), baseOf(baseNode ?? node))));
  }

  message(text: string, terminates: boolean): void {
    if (!terminates) return this.options.onMessage?.(text);
    throw new WaybillError("xslt.terminated", {
      message: `The stylesheet stopped itself: ${text.trim().slice(0, 1000)}`,
    });
  }

  private applyBuiltIn(output: Output, mode: number, node: XmlNode): void {
    const { tree } = this;
    const kind = tree.kind(node);
    if (kind === NodeKind.Text || kind === NodeKind.Attribute) output.text(tree.text(node));
    else this.applyTemplates(output, mode, children(tree, node, anyNode), undefined);
  }

  private indexKey(name: string, root: XmlNode): NodeIndex {
    const { tree } = this;
    const keys = this.executable.keys.get(name);
    if (!keys) throw unknownKey(name);
    this.keyIndexes ??= new Map();
    const byRoot = this.keyIndexes.get(name) ?? new Map<XmlNode, NodeIndex | typeof inProgress>();
    this.keyIndexes.set(name, byRoot.set(root, inProgress));
    const index = new NodeIndex(tree);
    for (let node = root, end = tree.end(root); node < end; node++) {
      for (const { matches, use } of keys) if (matches(this, tree, node)) index.add(node, use(this, tree, node));
    }
    byRoot.set(root, index);
    return index;
  }

  private load(name: string, base: string): XmlNode {
    const { documents, stripsSpace } = this.executable;
    const { file, content } = documents.find(name, base);
    const { limits = defaultLimits } = this.options;
    const root =
      this.rootsByFile?.get(file) ?? appendDocument(this.tree, content, { file, limits, stripsSpace, dtd: "parse" });
    (this.rootsByFile ??= new Map()).set(file, root);
    return root;
  }
}

function circular(what: string): WaybillError {
  return new WaybillError("xslt.circular", { message: `The ${what} depends on itself.`, hint: "Break the circle." });
}

export function unknownKey(name: string): WaybillError {
  return new WaybillError("xslt.unknown-key", {
    message: `No key is named "${name}".`,
    hint: "Declare it with xsl:key.",
    symbol: name,
  });
}

export function runawayRecursion(): WaybillError {
  return new WaybillError("xslt.recursion", {
    message: "Templates or functions call each other too deeply, or without end.",
    hint: "Check the condition that should end the recursion.",
  });
}
