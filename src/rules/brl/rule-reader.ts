import type { XmlElement } from "../../xml/index.ts";
import { builtIns } from "../compile/functions.ts";
import { refusal } from "../faults.ts";
import {
  between,
  compare,
  constant,
  joined,
  memoryVerbs,
  type Action,
  type Comparison,
  type Expression,
  type Field,
  type Operator,
  type Variable,
  type Vocabulary,
} from "../model.ts";
import { literalOf, malformed, partsOf, required, simpleType, typeNamed, unsupported } from "./types.ts";

const comparisons: Readonly<Record<string, Comparison>> = {
  equal: "==",
  notequal: "!=",
  lessthan: "<",
  lessthanequal: "<=",
  greaterthan: ">",
  greaterthanequal: ">=",
  before: "<",
  after: ">",
};

const operators: Readonly<Record<string, Operator>> = {
  add: "+",
  subtract: "-",
  multiply: "*",
  divide: "/",
  remainder: "%",
  modulo: "%",
};

/** Elements that only say what kind of thing is inside them. */
const wrappers = new Set(["function", "predicate", "reference", "constant"]);
const references = ["xmldocumentref", "classref", "datarowref"];

export type FindVocabulary = (id: string) => Vocabulary | undefined;

/** Reads the conditions and actions of one rule set. */
export class RuleReader {
  readonly #bindings: ReadonlyMap<string, Variable>;
  readonly #findVocabulary: FindVocabulary;

  constructor(bindings: ReadonlyMap<string, Variable>, findVocabulary: FindVocabulary) {
    this.#bindings = bindings;
    this.#findVocabulary = findVocabulary;
  }

  condition(element: XmlElement | undefined): Expression {
    return joined("and", this.#terms(element));
  }

  action(element: XmlElement): Action {
    const name = operationOf(element);
    const verb = memoryVerbs.find((one) => one.toLowerCase() === name);
    if (verb) return { kind: verb, target: this.#operands(element, "object")[0] };
    if (name === "clear") return { kind: "clear" };
    if (name === "halt") {
      const [given] = partsOf(element);
      const fixed = constant("bool", (element.attribute("clearagenda") ?? given?.text.trim() ?? "false").toLowerCase());
      return { kind: "halt", clearsAgenda: given?.children.length ? this.#operand(given) : fixed };
    }
    const [inner] = partsOf(element);
    if (inner && wrappers.has(name)) return this.action(inner);
    const value = element.child("argument");
    if (value && /^(xmldocument|datarow)member$/.test(name))
      return { kind: "set", field: this.#field(element), value: this.#operand(value) };
    return { kind: "evaluate", value: this.#term(element) };
  }

  #terms(element: XmlElement | undefined): Expression[] {
    return element ? partsOf(element).map((part) => this.#term(part)) : [];
  }

  #term(element: XmlElement): Expression {
    const name = operationOf(element);
    if (wrappers.has(name)) return this.#operand(element);
    if (references.includes(name)) return { kind: "fact", fact: this.#bound(element, required(element, "ref")) };
    if (Object.hasOwn(comparisons, name)) return compare(comparisons[name]!, ...this.#operands(element, "lhs", "rhs"));
    if (Object.hasOwn(operators, name)) {
      const [left, right] = this.#operands(element, "lhs", "rhs");
      return { kind: "arithmetic", operator: operators[name]!, left, right };
    }
    switch (name) {
      case "and":
      case "or":
        return joined(name, this.#terms(element));
      case "not":
        return { kind: "not", operand: this.#operand(element) };
      case "range":
        return between(...this.#operands(element, "testvalue", "rangelow", "rangehigh"));
      case "between":
        return between(...this.#operands(element, "time1", "time2", "time3"));
      case "match":
      case "findfirst": {
        const [pattern, input] = this.#operands(element, "pattern", "input");
        return { kind: "function", name: name === "match" ? name : "findFirst", arguments: [input, pattern] };
      }
      case "exists":
        return this.#exists(element);
      case "xmldocumentmember":
      case "datarowmember":
        if (element.child("argument")) throw unsupported(element, "Setting a field inside an expression");
        return this.#field(element);
      case "classmember":
        return this.#call(element);
      case "create":
      case "createobject":
        return { kind: "new", className: this.#className(element), arguments: this.#arguments(element) };
      case "object":
        return this.#enumValue(element);
      default:
        return literalOf(element) ?? this.#builtIn(element, name);
    }
  }

  /** The one term inside an element. If the export left it out, the vocabulary has it. */
  #operand(element: XmlElement): Expression {
    const [only, another] = partsOf(element);
    if (only && !another) return this.#term(only);
    const link = element.child("vocabularylink");
    if (only || !link) throw malformed(element, `<${element.local}> must hold one value`);
    const [uri, id] = [required(link, "uri"), required(link, "element")];
    const vocabulary = this.#findVocabulary(uri);
    const meaning = vocabulary?.definitions.find((definition) => definition.id === id)?.meaning;
    if (meaning?.kind === "value") return meaning.value;
    const message = vocabulary
      ? `The vocabulary ${vocabulary.name} ${vocabulary.version} has no value with the id ${id}.`
      : `The vocabulary with the id ${uri} is missing. Export it, and put it beside the policy.`;
    throw refusal("missing-vocabulary", message, { ...link.place, symbol: vocabulary?.name ?? uri });
  }

  /** By the names of the elements that hold them, or else in order. */
  #operands<Roles extends string[]>(element: XmlElement, ...roles: Roles): { [Index in keyof Roles]: Expression } {
    const parts = partsOf(element);
    if (parts.length !== roles.length) throw malformed(element, `<${element.local}> needs ${roles.join(" and ")}`);
    const isNamed = roles.every((role) => element.child(role));
    const operands = roles.map((role, index) => this.#operand(isNamed ? element.child(role)! : parts[index]!));
    return operands as { [Index in keyof Roles]: Expression };
  }

  #arguments(element: XmlElement): Expression[] {
    return element.childrenNamed("argument").map((argument) => this.#operand(argument));
  }

  #bound(element: XmlElement, ref: string): Variable {
    // A fact such as a string is referred to by its type, with no binding.
    const simple = simpleType(ref);
    const found = this.#bindings.get(ref) ?? (simple && { kind: "class" as const, className: simple, instance: 0 });
    if (found) return found;
    throw malformed(element, `The policy has no binding called ${ref}`);
  }

  /** The fact that an element names, in an attribute or in a child. */
  #owner(element: XmlElement): Variable | undefined {
    const [ref] = references.flatMap((name) => element.attribute(name) ?? element.child(name)?.attribute("ref") ?? []);
    return ref === undefined ? undefined : this.#bound(element, ref);
  }

  #className(element: XmlElement): string {
    const owner = this.#owner(element) ?? this.#owner(element.descendants("classref")[0]?.parent ?? element);
    return owner?.kind === "class" ? owner.className : typeNamed(required(element, "type"));
  }

  #field(element: XmlElement): Field {
    const fact = this.#owner(element);
    const path = element.child("field")?.text.trim() ?? element.attribute("field") ?? required(element, "column");
    if (!fact || fact.kind === "class") throw malformed(element, `<${element.local}> names no document or table`);
    return { kind: "field", fact, path: path || ".", type: typeNamed(element.attribute("type") ?? "string") };
  }

  #call(element: XmlElement): Expression {
    const fact = this.#owner(element);
    const nested = partsOf(element).find(({ local }) => local !== "argument");
    if (!fact && !nested) throw malformed(element, "<classmember> names no class");
    return {
      kind: "call",
      target: fact ? { kind: "fact", fact } : this.#term(nested!),
      member: required(element, "member"),
      arguments: this.#arguments(element),
      hasSideEffects: element.attribute("sideeffects") !== "false",
    };
  }

  #exists(element: XmlElement): Expression {
    const [target, path] = this.#operands(element, "object", "member");
    if (target.kind !== "fact") throw unsupported(element, "Testing what exists in anything but a fact");
    return { kind: "exists", fact: target.fact, path };
  }

  /** BinaryFormatter writes an enum as a class whose one field, `value__`, is a primitive that ends the stream. */
  #enumValue(element: XmlElement): Expression {
    const className = this.#className(element);
    const bytes = Buffer.from(element.text, "base64");
    const field = bytes.lastIndexOf("value__\0");
    const value = bytes.subarray(field + "value__\0".length + 5, -1);
    if (field < 0 || ![1, 2, 4, 8].includes(value.length))
      throw unsupported(element, `A constant of type ${className}`);
    return constant(className, String(value.length === 1 ? value[0] : value.readIntLE(0, Math.min(value.length, 6))));
  }

  #builtIn(element: XmlElement, name: string): Expression {
    const known = [...builtIns.keys()].find((one) => one.toLowerCase() === name);
    if (!known) throw unsupported(element, name === element.local ? undefined : `<${element.local}> with ${name}`);
    return { kind: "function", name: known, arguments: partsOf(element).map((part) => this.#operand(part)) };
  }
}

/** An operation is named by its `operator`, such as "less than or equal", or else by its element. */
function operationOf(element: XmlElement): string {
  return (element.attribute("operator") ?? element.local).toLowerCase().replace(/ or | to$|\s/g, "");
}
