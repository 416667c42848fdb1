import { WaybillError } from "../../base/index.ts";
import { xmlNamespace, xmlnsNamespace } from "../names.ts";
import { malformed, quoted } from "./problems.ts";

/** The default namespace has the prefix "". */
export interface NamespaceDeclaration {
  readonly prefix: string;
  readonly uri: string;
}

interface Binding extends NamespaceDeclaration {
  readonly depth: number;
  readonly hidden: string | undefined;
}

/** The prefixes that are bound at one point of a document. */
export class NamespaceScope {
  defaultUri = "";
  /** The depth of the innermost element that declares anything. */
  depth = 0;
  private readonly bindings: Binding[] = [];
  private prefixed: Map<string, string> | undefined = undefined;
  private lastPrefix = "";
  private lastUri: string | undefined = undefined;

  bind(prefix: string, uri: string, depth: number): void {
    this.bindings.push({ prefix, uri, depth, hidden: this.find(prefix) });
    this.set(prefix, uri);
    this.depth = depth;
  }

  /** Forgets what the element at `this.depth` declared. */
  leave(): void {
    while (this.bindings.at(-1)?.depth === this.depth) {
      const { prefix, hidden } = this.bindings.pop()!;
      this.set(prefix, hidden);
    }
    this.depth = this.bindings.at(-1)?.depth ?? 0;
  }

  find(prefix: string): string | undefined {
    if (prefix === "") return this.defaultUri;
    if (prefix === this.lastPrefix) return this.lastUri;
    this.lastPrefix = prefix;
    return (this.lastUri = this.prefixed?.get(prefix) ?? (prefix === "xml" ? xmlNamespace : undefined));
  }

  declaredAt(depth: number): readonly NamespaceDeclaration[] {
    return this.bindings.slice(this.bindings.findLastIndex((binding) => binding.depth < depth) + 1);
  }

  all(): Map<string, string> {
    const all = new Map(this.bindings.map(({ prefix, uri }) => [prefix, uri]));
    if (this.defaultUri === "") all.delete("");
    return all;
  }

  private set(prefix: string, uri: string | undefined): void {
    this.lastPrefix = "";
    if (prefix === "") this.defaultUri = uri ?? "";
    else if (uri === undefined) this.prefixed?.delete(prefix);
    else (this.prefixed ??= new Map()).set(prefix, uri);
  }
}

export function checkDeclaration(prefix: string, uri: string): void {
  if (prefix === "xmlns" || uri === xmlnsNamespace || (prefix === "xml") !== (uri === xmlNamespace)) {
    throw malformed('The prefixes "xml" and "xmlns" and their namespaces are reserved.', "Use another prefix.");
  }
  if (prefix !== "" && uri === "") {
    throw malformed(`The prefix ${quoted(prefix)} is declared with no namespace.`, "Give it one, or remove it.");
  }
}

export function unknownPrefix(prefix: string): WaybillError {
  return new WaybillError("xml.unknown-prefix", {
    message: `The prefix ${quoted(prefix)} is not declared.`,
    hint: "Declare it with an xmlns attribute on this element or one around it.",
  });
}
