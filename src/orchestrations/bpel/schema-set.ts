import {
  blocks,
  describePlace,
  findingOf,
  WaybillError,
  type Compiled,
  type Finding,
  type Sources,
} from "../../base/index.ts";
import {
  SchemaLoader,
  validationFindings,
  validatorFor,
  type Schema,
  type SimpleType,
  type Validator,
} from "../../schemas/index.ts";
import { XmlWriter, xsdNamespace, type XmlElement } from "../../xml/index.ts";
import { invalid, keyOf, nameIn, refuse, type QName } from "./names.ts";

/** What a variable or a part holds. It is always one element. */
export interface Content {
  /** The name of that element. For a value of a type it means nothing. */
  readonly root: QName;
  /** Undefined if it is an element that a schema declares. */
  readonly type: QName | undefined;
  /** Of a simple type: the built-in one that it comes from, and the primitive under that. */
  readonly simple: Pick<SimpleType, "builtIn" | "primitive"> | undefined;
}

/** The schemas that a process imports, whether they are files or stand in a WSDL. */
export class SchemaSet {
  readonly #loader: SchemaLoader;
  /** The schemas that are no files, by the paths that they are given. */
  readonly #made = new Map<string, string>();
  readonly #members: { readonly path: string; readonly namespace: string | undefined }[];
  readonly #from: string;
  readonly #whole: Compiled<Schema>;

  constructor(schemas: readonly XmlElement[], sources: Sources, from: string) {
    const made = this.#made;
    const distinct = new Map(
      schemas.map((each) => [each.parent ? `${each.file}#${each.line}:${each.column}` : each.file!, each]),
    );
    for (const [path, schema] of distinct) if (schema.parent) made.set(path, new XmlWriter().copy(schema).take());
    this.#members = Array.from(distinct, ([path, each]) => ({ path, namespace: each.attribute("targetNamespace") }));
    this.#from = from;
    this.#loader = new SchemaLoader({
      paths: () => sources.paths(),
      read: (path) => (made.has(path) ? Buffer.from(made.get(path)!) : sources.read(path)),
      findFile: (path, by) => (by.startsWith(`${from}#`) ? path : sources.findFile(path, by)),
      findType: (...args) => sources.findType(...args),
      typeOf: () => undefined,
    });
    this.#whole = this.#load(undefined);
  }

  /** What the `element` or `type` attribute of a declaration says. A value of a type is given the root `local`. */
  contentOf(declaration: XmlElement, local: string, elementAttribute = "element"): Content {
    const [element, type] = [nameIn(declaration, elementAttribute), nameIn(declaration, "type")];
    if (element && !type) return { root: element, type: undefined, simple: undefined };
    if (element || !type) return invalid(declaration, `Give <${declaration.local}> one kind of type, and only one.`);
    const components = (this.#whole.value ?? this.#load(undefined, []).value!).components;
    const found = components.type({ namespace: type.namespace, name: type.local });
    if (!found && this.#whole.value) {
      const message = `No schema of the process defines the type ${keyOf(type)}. Import the one that does.`;
      refuse(declaration, "invalid", "unresolved", message, type.local);
    }
    return { root: { namespace: "", local }, type, simple: found?.kind === "simple" ? found : undefined };
  }

  /** Whether an element may stand where another is expected. */
  substitutes(found: QName, expected: QName): boolean {
    const components = this.#whole.value?.components;
    const head = components?.element({ namespace: expected.namespace, name: expected.local });
    const members = head ? components!.substitutes(head) : [];
    const names = [expected, ...members.map(({ namespace, name }) => ({ namespace, local: name }))];
    return names.some((name) => keyOf(name) === keyOf(found));
  }

  /** What keeps the schemas from being read. A process can run without them, if it validates nothing. */
  get fault(): string | undefined {
    const problem = this.#whole.findings.find(blocks);
    return problem && described(problem);
  }

  /** `at` is the activity that validates. */
  async validatorOf(content: Content, at: XmlElement): Promise<Validator> {
    const { value: schema, findings } = content.type ? this.#load(content) : this.#whole;
    const cannot = (problem: Finding): never =>
      refuse(at, problem.kind, "schema", `It cannot validate. ${described(problem)}`, problem.symbol);
    const problem = (schema ? validationFindings(schema) : findings).find(blocks);
    if (problem) cannot(problem);
    return validatorFor(schema!).catch((error: unknown) => {
      if (!(error instanceof WaybillError)) throw error;
      return cannot(findingOf(error));
    });
  }

  /** One schema that brings in the others, and declares the element around a value of a type. */
  #load(content: Content | undefined, members = this.#members): Compiled<Schema> {
    const writer = new XmlWriter().start("xs:schema", { "xmlns:xs": xsdNamespace });
    for (const { path, namespace } of members)
      writer.start(namespace ? "xs:import" : "xs:include", { namespace, schemaLocation: path }).end();
    if (content?.type) {
      const { namespace, local } = content.type;
      const type = namespace ? { "xmlns:t": namespace, type: `t:${local}` } : { type: local };
      writer.start("xs:element", { name: content.root.local, ...type }).end();
    }
    const path = `${this.#from}#${members.length} ${content ? `${content.root.local} ${content.type?.local}` : ""}`;
    const unique = content?.type ? `${path} ${encodeURIComponent(content.type.namespace)}` : path;
    this.#made.set(unique, writer.end().take());
    return this.#loader.load(unique);
  }
}

/** The lines of a schema that stands in a WSDL are not that file's. */
function described({ file = "", line, message }: Finding): string {
  const [real, made] = file.split("#");
  return `${describePlace({ file: real, line: made === undefined ? line : undefined })}: ${message}`;
}
