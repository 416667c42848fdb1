import type { Place } from "../base/index.ts";

export const biztalkNamespace = "http://schemas.microsoft.com/BizTalk/2003";

/** A name as it stands in a document. No namespace is "". */
export interface QName {
  readonly namespace: string;
  readonly name: string;
}

/** The attributes of one of BizTalk's annotations, such as `b:recordInfo`. */
export type Annotation = Readonly<Record<string, string | undefined>>;

export interface Occurs {
  readonly minOccurs: number;
  /** Infinity for `unbounded`. */
  readonly maxOccurs: number;
}

/** `namespace` is the one that the node has in a document, so `form` is already applied. */
interface Declaration extends QName {
  readonly default: string | undefined;
  readonly fixed: string | undefined;
  /** `b:recordInfo` and `b:fieldInfo`, merged. */
  readonly info: Annotation;
  readonly place: Place;
}

export interface Element extends Declaration, Occurs {
  readonly kind: "element";
  /** Types may be recursive: walk them lazily, or keep track of those that are open. */
  readonly type: Type;
  readonly nillable: boolean;
  readonly abstract: boolean;
  /** For a `ref`, the global element that it names. */
  readonly ref: Element | undefined;
}

export interface Attribute extends Declaration {
  readonly kind: "attribute";
  readonly type: SimpleType;
  readonly required: boolean;
}

export interface Group extends Occurs {
  readonly kind: "sequence" | "choice" | "all";
  readonly particles: readonly Particle[];
  /** The name of the `xs:group` that defines it. */
  readonly groupName: QName | undefined;
  /** `b:groupInfo`. */
  readonly info: Annotation;
}

export interface Wildcard extends Occurs {
  readonly kind: "any";
  /** The namespaces that it takes or, if `negated`, those that it does not. */
  readonly namespaces: readonly string[];
  readonly negated: boolean;
  readonly processContents: "strict" | "lax" | "skip";
}

export type Particle = Element | Group | Wildcard;

export interface ComplexType {
  readonly kind: "complex";
  /** Undefined if it is anonymous. */
  readonly name: QName | undefined;
  readonly base: Type | undefined;
  readonly derivation: "extension" | "restriction" | undefined;
  readonly abstract: boolean;
  readonly mixed: boolean;
  /** All of its content. An extension of a type that has content is a sequence of the base's group, then its own. */
  readonly content: Group | undefined;
  /** The type of its text, if it has simple content. */
  readonly text: SimpleType | undefined;
  /** In schema order, inherited ones first, with attribute groups expanded. */
  readonly attributes: readonly Attribute[];
  readonly anyAttribute: Wildcard | undefined;
}

/** Inherited facets included. */
export interface Facets {
  readonly enumeration?: readonly string[];
  /** A value matches every one. */
  readonly patterns?: readonly string[];
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly totalDigits?: number;
  readonly fractionDigits?: number;
  readonly minInclusive?: string;
  readonly maxInclusive?: string;
  readonly minExclusive?: string;
  readonly maxExclusive?: string;
}

export interface SimpleType {
  readonly kind: "simple";
  readonly name: QName | undefined;
  readonly base: SimpleType | undefined;
  /** The nearest built-in type, such as `int`. It is `anySimpleType` for a list or a union. */
  readonly builtIn: string;
  /** The primitive type under that, such as `decimal`. */
  readonly primitive: string;
  readonly facets: Facets;
  /** Of a list. */
  readonly itemType: SimpleType | undefined;
  /** Of a union. */
  readonly memberTypes: readonly SimpleType[] | undefined;
}

export type Type = ComplexType | SimpleType;

/** Every global component that a schema can see, through imports and includes. */
export interface Components {
  element(name: QName): Element | undefined;
  elements(): readonly Element[];
  type(name: QName): Type | undefined;
  /** The named complex types that derive from `type`, directly or not, in schema order. */
  derivedTypes(type: Type): readonly ComplexType[];
  /** The global elements that may stand in for `element`, directly or not, in schema order. */
  substitutes(element: Element): readonly Element[];
}

/** One step of a promotion's or an envelope's XPath. An undefined name or namespace matches any. */
export interface Step {
  readonly attribute: boolean;
  readonly name: string | undefined;
  readonly namespace: string | undefined;
  /** Only the nth match among its siblings, from 1. */
  readonly position?: number;
}

/** A field that an XPath names. The first of its steps is the root element. */
export interface FieldPath {
  readonly xpath: string;
  readonly steps: readonly Step[];
  /** The field's default or fixed value. */
  readonly default?: string | undefined;
  /** The field's built-in type, such as `dateTime`. */
  readonly builtIn?: string | undefined;
}

export function sameName(one: QName, other: QName): boolean {
  return one.name === other.name && one.namespace === other.namespace;
}

/** `namespace#name`, or the bare name where there is no namespace. */
export function messageTypeOf({ namespace, name }: QName): string {
  return namespace === "" ? name : `${namespace}#${name}`;
}

/** The elements of a content model, in schema order, however their groups nest. */
export function elementsIn(particle: Particle | undefined): Element[] {
  if (particle === undefined || particle.kind === "any") return [];
  return particle.kind === "element" ? [particle] : particle.particles.flatMap(elementsIn);
}

/** The type of a node's text, if it may have typed text. */
export function textTypeOf(type: Type): SimpleType | undefined {
  return type.kind === "simple" ? type : type.text;
}
