import type { Finding } from "../base/index.ts";
import type { XmlElement } from "../xml/index.ts";
import { messageTypeOf, type QName } from "./model.ts";
import { partsOf, type SchemaFile } from "./schema-file.ts";

/** The kinds of global definition. Names are unique within each. */
export type Space = "element" | "attribute" | "type" | "group" | "attributeGroup";

/** Where a piece of XSD stands. */
export interface Scope {
  readonly file: SchemaFile;
  /** The file's own or, for a file without one, that of the file that includes it. */
  readonly targetNamespace: string;
  /** Inside `xs:redefine`, the definition being replaced, which its own name still means. */
  readonly replaces?: Definition | undefined;
}

export interface Definition extends Scope {
  readonly space: Space;
  readonly name: QName;
  readonly node: XmlElement;
  /** It is in the schema itself or in what that includes, rather than imported. */
  readonly own: boolean;
}

const spaces: ReadonlyMap<string, Space> = new Map([
  ["element", "element"],
  ["attribute", "attribute"],
  ["complexType", "type"],
  ["simpleType", "type"],
  ["group", "group"],
  ["attributeGroup", "attributeGroup"],
]);

/** The global definitions of a schema and of every file that it leads to. */
export class Definitions {
  readonly findings: Finding[] = [];
  readonly #byKey = new Map<string, Definition>();
  readonly #visited = new Map<SchemaFile, Set<string>>();

  constructor(file: SchemaFile) {
    const imports: SchemaFile[] = [];
    this.#collect({ file, targetNamespace: file.targetNamespace }, true, imports);
    for (const next of imports) this.#collect({ file: next, targetNamespace: next.targetNamespace }, false, imports);
  }

  find(space: Space, name: QName): Definition | undefined {
    return this.#byKey.get(`${space} ${messageTypeOf(name)}`);
  }

  all(): Definition[] {
    return [...this.#byKey.values()];
  }

  #collect(scope: Scope, own: boolean, imports: SchemaFile[]): void {
    const { file, targetNamespace } = scope;
    const namespaces = this.#visited.get(file) ?? new Set();
    if (namespaces.has(targetNamespace)) return;
    this.#visited.set(file, namespaces.add(targetNamespace));
    this.findings.push(...file.findings);

    for (const node of partsOf(file.node)) this.#define(node, scope, own, false);
    for (const link of file.links) {
      if (link.file === undefined) continue;
      if (link.node.local === "import") {
        imports.push(link.file);
      } else if (link.file.targetNamespace === "" || link.file.targetNamespace === targetNamespace) {
        this.#collect({ file: link.file, targetNamespace }, own, imports);
        for (const node of partsOf(link.node)) this.#define(node, scope, own, true);
      } else {
        const message = `${link.file.path} has another target namespace, so it cannot be included. Import it instead.`;
        this.#report("schema.wrong-namespace", message, link.node);
      }
    }
  }

  #define(node: XmlElement, scope: Scope, own: boolean, redefines: boolean): void {
    const space = spaces.get(node.local);
    if (space === undefined) return;
    const name = { namespace: scope.targetNamespace, name: node.attribute("name")?.trim() ?? "" };
    const earlier = this.find(space, name);
    if (name.name === "") {
      this.#report("schema.no-name", `A global ${node.local} has no name. Give it one.`, node);
    } else if (redefines || earlier === undefined) {
      this.#byKey.set(`${space} ${messageTypeOf(name)}`, { ...scope, replaces: earlier, space, name, node, own });
    } else if (earlier.file === scope.file) {
      // Copies of one file in several projects are common and harmless, so only a clash within a file counts.
      const message = `The ${space} "${name.name}" is already defined on line ${earlier.node.line}. Rename one of them.`;
      this.#report("schema.defined-twice", message, node);
    }
  }

  #report(code: string, message: string, node: XmlElement): void {
    this.findings.push({ code, kind: "invalid", message, ...node.place });
  }
}
