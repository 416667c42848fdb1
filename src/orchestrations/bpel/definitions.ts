import { propertyKey } from "../../messages/index.ts";
import type { XmlElement } from "../../xml/index.ts";
import type { Binding, Wsdl } from "./imports.ts";
import { invalid, keyOf, named, nameIn, qualified, required, requiredChild, unsupported, type QName } from "./names.ts";
import type { Content, SchemaSet } from "./schema-set.ts";

export interface MessageType {
  /** Undefined for what a variable of an element or a type holds, which has the one part `value`. */
  readonly key: string | undefined;
  readonly parts: ReadonlyMap<string, Content>;
}

/** A message as the body of a request or a reply. */
export interface Payload {
  readonly type: MessageType;
  /** The element around its parts. Without one, the body is its only part, or empty. */
  readonly wrapper: QName | undefined;
}

export interface Operation {
  readonly name: string;
  readonly action: string | undefined;
  readonly input: Payload;
  readonly output: Payload | undefined;
  readonly faults: readonly { readonly name: QName; readonly type: MessageType }[];
}

export interface Property {
  /** In a message's context. */
  readonly key: string;
  readonly name: QName;
  readonly content: Content;
}

export const wholeValue = "value";

export function valueType(content: Content): MessageType {
  return { key: undefined, parts: new Map([[wholeValue, content]]) };
}

/** The element that is all of a message or a value, if one is. */
export function soleElementOf({ parts }: MessageType): QName | undefined {
  const [first] = parts.values();
  return parts.size === 1 && !first!.type ? first!.root : undefined;
}

const nameOf = (element: XmlElement): QName => ({
  namespace: element.parent!.attribute("targetNamespace") ?? "",
  local: element.attribute("name") ?? "",
});

/** What the WSDL documents of a process define. Only what the process uses is read. */
export class Definitions {
  readonly schemas: SchemaSet;
  readonly #byKind = new Map<string, Map<string, XmlElement>>();
  readonly #aliases: readonly XmlElement[];
  readonly #bindings: readonly Binding[];

  constructor({ definitions, bindings }: Wsdl, schemas: SchemaSet) {
    this.schemas = schemas;
    this.#bindings = bindings;
    const all = definitions.flatMap(({ children }) => children);
    this.#aliases = all.filter((each) => each.is("propertyAlias"));
    for (const each of all.toReversed()) {
      const ofKind = this.#byKind.get(each.local) ?? new Map<string, XmlElement>();
      this.#byKind.set(each.local, ofKind.set(keyOf(nameOf(each)), each));
    }
  }

  /** The definition that an attribute names. */
  follow(from: XmlElement, attribute: string, kind: string): XmlElement {
    return this.#find(kind, qualified(required(from, attribute), from), from);
  }

  message(from: XmlElement, attribute: string): MessageType {
    const message = this.follow(from, attribute, "message");
    const parts = message.childrenNamed("part").map((part) => {
      const name = required(part, "name");
      return [name, this.schemas.contentOf(part, name)] as const;
    });
    return { key: keyOf(nameOf(message)), parts: new Map(parts) };
  }

  /** The port type of a partner link's `myRole` or `partnerRole`. */
  portType(link: XmlElement, side: string): XmlElement | undefined {
    const name = link.attribute(side);
    if (name === undefined) return undefined;
    const roles = this.follow(link, "partnerLinkType", "partnerLinkType").childrenNamed("role");
    const role = named(new Map(roles.map((each) => [required(each, "name"), each])), name, "role", link);
    const older = role.child("portType");
    return older ? this.follow(older, "name", "portType") : this.follow(role, "portType", "portType");
  }

  operation(portType: XmlElement, name: string, at: XmlElement): Operation {
    const all = portType.childrenNamed("operation");
    const found = named(new Map(all.map((each) => [required(each, "name"), each])), name, "operation", at);
    if (all.filter((each) => each.attribute("name") === name).length > 1)
      unsupported(at, `The overloaded operation ${name}`, "Give each operation a name of its own.");
    const { namespace } = nameOf(portType);
    const binding = this.bindingOf(portType);
    const payload = (side: XmlElement, local: string): Payload => {
      const type = this.message(side, "message");
      const bound = binding?.rpcElements.find(({ element }) => element.local === local)?.element;
      if (bound || type.parts.size === 0 || soleElementOf(type)) return { type, wrapper: bound };
      if (!binding) return { type, wrapper: { namespace, local } };
      const remedy = "Give the message one part that is an element, or bind it in the rpc style.";
      return unsupported(at, `The message ${side.attribute("message")} in the document style`, remedy);
    };
    const output = found.child("output");
    return {
      name,
      action: binding?.operations.find((each) => each.name === name)?.action,
      input: payload(requiredChild(found, "input"), name),
      output: output && payload(output, `${name}Response`),
      faults: found.childrenNamed("fault").map((fault) => ({
        name: { namespace, local: required(fault, "name") },
        type: this.message(fault, "message"),
      })),
    };
  }

  bindingOf(portType: XmlElement): Binding | undefined {
    return this.#bindings.find((binding) => keyOf(nameOf(binding.portType)) === keyOf(nameOf(portType)));
  }

  property(written: string, at: XmlElement): Property {
    const name = qualified(written, at);
    const content = this.schemas.contentOf(this.#find("property", name, at), wholeValue);
    return { key: propertyKey(name.namespace, name.local), name, content };
  }

  /** The `propertyAlias` that finds a property in a message or a value. */
  alias(property: Property, { key, parts }: MessageType, at: XmlElement): XmlElement {
    const value = parts.get(wholeValue);
    const [attribute, wanted] =
      key !== undefined ? ["messageType", key] : [value!.type ? "type" : "element", keyOf(value!.type ?? value!.root)];
    const has = (alias: XmlElement, name: string, expected: string): boolean => {
      const found = nameIn(alias, name);
      return found !== undefined && keyOf(found) === expected;
    };
    return (
      this.#aliases.find((each) => has(each, "propertyName", keyOf(property.name)) && has(each, attribute, wanted)) ??
      invalid(at, `No propertyAlias finds ${property.name.local} in ${wanted}. Add one to a WSDL.`, property.name.local)
    );
  }

  #find(kind: string, name: QName, at: XmlElement): XmlElement {
    return named(this.#byKind.get(kind) ?? new Map<string, XmlElement>(), keyOf(name), `WSDL ${kind}`, at);
  }
}
