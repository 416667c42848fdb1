// A message's context and a component's settings, as C# sees them.
import { DotNetException, type Embedding } from "../../dotnet/index.ts";
import {
  Context,
  parseScalar,
  propertyKey,
  splitPropertyKey,
  type PropertyType,
  type PropertyValue,
  type Scalar,
} from "../../messages/index.ts";
import type { ContextProperties } from "../context-properties.ts";
import type { GivenSetting } from "../plan.ts";
import { simplified } from "../settings.ts";

/** Turns the values of a context into .NET objects, and back. */
export class PropertyValues {
  readonly embedding: Embedding;
  readonly #properties: ContextProperties;

  constructor(embedding: Embedding, properties: ContextProperties) {
    this.embedding = embedding;
    this.#properties = properties;
  }

  objectOf(key: string, value: PropertyValue): unknown {
    if (typeof value === "object") return value.map((item) => this.objectOf(key, item));
    const usual = typeof value === "number" ? (value === (value | 0) ? "int" : "double") : typeof value;
    return this.parse(String(value), this.#properties.byKey(key)?.builtIn ?? usual);
  }

  /** Text that is not of the XSD type stays text. */
  parse(text: string, builtIn: string | undefined): unknown {
    const { type, parse } = this.embedding.fieldFormOf(builtIn);
    try {
      return this.embedding.box(parse(text), type);
    } catch (error) {
      if (error instanceof DotNetException) return text;
      throw error;
    }
  }

  valueOf(key: string, object: unknown): PropertyValue {
    return Array.isArray(object) ? object.map((item) => this.#scalarOf(key, item)) : this.#scalarOf(key, object);
  }

  #scalarOf(key: string, object: unknown): Scalar {
    const { embedding } = this;
    const type = embedding.typeOf(object);
    const plain = embedding.unbox(object);
    const text = type.kind === "enum" ? String(plain) : embedding.textFormOf(type)?.format(plain);
    const wanted = this.#properties.byKey(key)?.type ?? propertyTypeOf(type.keyword ?? type.name, plain);
    const value = text === undefined ? undefined : parseScalar(text, wanted);
    if (value !== undefined) return value;
    const fault = text === undefined ? `cannot hold a ${type.name}` : `is of the type ${wanted}, and this value is not`;
    throw new DotNetException("System.ArgumentException", `The property ${key} ${fault}.`);
  }
}

function propertyTypeOf(typeName: string, plain: unknown): PropertyType {
  if (typeName === "bool") return "boolean";
  if (typeName === "System.DateTime") return "dateTime";
  return typeof plain === "number" || typeof plain === "bigint" || typeName === "decimal" ? "number" : "text";
}

/** IBaseMessageContext, and the IBasePropertyBag of a part. */
export class MessageContext {
  readonly context: Context;
  readonly #values: PropertyValues;
  /** What was written here comes back as the object that it was. */
  readonly #given = new Map<string, unknown>();

  constructor(values: PropertyValues, context = new Context()) {
    this.#values = values;
    this.context = context;
  }

  get keys(): string[] {
    return [...this.context.promoted.keys(), ...this.context.written.keys()];
  }

  read(name: string, namespace: string): unknown {
    const key = propertyKey(namespace, name);
    const value = this.context.read(key);
    return value === undefined ? null : (this.#given.get(key) ?? this.#values.objectOf(key, value));
  }

  nameAt(index: number): { namespace: string; name: string } {
    const key = this.keys[index];
    if (key === undefined) throw new DotNetException("System.ArgumentException", `There is no property ${index}.`);
    return splitPropertyKey(key);
  }

  /** Null removes the property. */
  set(how: "write" | "promote", name: string, namespace: string, object: unknown): void {
    const key = propertyKey(namespace, name);
    if (object === null) this.context.remove(key);
    else this.context[how](key, this.#values.valueOf(key, object));
    this.#given.set(key, object);
  }

  isPromoted(name: string, namespace: string): boolean {
    return this.context.promoted.has(propertyKey(namespace, name));
  }

  clone(): MessageContext {
    return new MessageContext(this.#values, this.context.clone());
  }
}

/** IPropertyBag: the values of the .btp, under those of the port. */
export class PropertyBag {
  readonly values = new Map<string, unknown>();

  constructor(settings: readonly GivenSetting[]) {
    for (const { name, value, isBizTalk } of settings) {
      // A component casts what it reads, so a value from YAML takes the type that the .btp gives to it.
      const type = isBizTalk ? undefined : typeof this.read(name);
      const text = typeof value === "object" ? undefined : String(value as Scalar);
      const wanted = type === "string" ? "text" : type === "number" || type === "boolean" ? type : undefined;
      this.write(name, (wanted && text !== undefined ? parseScalar(text, wanted) : undefined) ?? value);
    }
  }

  read(name: string): unknown {
    return this.values.get(simplified(name)) ?? null;
  }

  write(name: string, value: unknown): void {
    this.values.set(simplified(name), value);
  }
}
