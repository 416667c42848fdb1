import { isSameTable, TypedDataRow, TypedObject, TypedXmlDocument } from "../facts/typed-facts.ts";
import { compilePath } from "../facts/xml-paths.ts";
import { type FactKind, kindKey, type Variable, variableKey } from "../model.ts";
import type { FactClass, Inlet, Search } from "../network/facts.ts";
import { added, Node } from "../network/nodes.ts";
import { type Classes, isOfType, type Selection } from "../network/working-memory.ts";
import type { Members } from "./members.ts";

/** The variables of a policy, and their classes of facts. Each is made when a rule first uses it. */
export class Variables implements Classes {
  readonly all: FactClass[] = [];
  readonly selections: Selection[] = [];
  readonly #members: Members;
  readonly #classes = new Map<string, FactClass>();
  readonly #inlets = new Map<string, Inlet>();

  constructor(members: Members) {
    this.#members = members;
  }

  inletOf(variable: Variable): Inlet {
    const key = variableKey(variable);
    if (!this.#inlets.has(key)) {
      const factClass = this.classOf(variable);
      const place = this.#inlets.size;
      const inlet: Inlet = { place, factClass, tested: new Node(), held: new Node(), joinReads: [] };
      this.#inlets.set(key, added(factClass.inlets, inlet));
    }
    return this.#inlets.get(key)!;
  }

  classOf(kind: FactKind): FactClass {
    const key = kindKey(kind);
    if (!this.#classes.has(key)) {
      const searches = kind.kind === "row" ? new Map<string, Search>() : undefined;
      const factClass = { kind, holds: this.#testOf(kind), inlets: [], slots: [], searches };
      if (kind.kind === "xml" && kind.selector !== "/") {
        const { documentType, selector } = kind;
        this.selections.push({ factClass, documentType, selector, select: compilePath(selector).all });
      }
      this.#classes.set(key, added(this.all, factClass));
    }
    return this.#classes.get(key)!;
  }

  #testOf(kind: FactKind): FactClass["holds"] {
    switch (kind.kind) {
      case "xml":
        return (value) =>
          value instanceof TypedXmlDocument && value.selector === kind.selector && isOfType(value, kind.documentType);
      case "row":
        return (value) => value instanceof TypedDataRow && isSameTable(value, kind);
      case "object":
        return (value) => value instanceof TypedObject && value.typeName === kind.typeName;
      case "class":
        return this.#members.instanceTest(kind.className);
    }
  }
}
