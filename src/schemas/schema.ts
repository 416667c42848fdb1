import type { DotNetType } from "../base/index.ts";
import type { PropertyDefinition } from "../messages/index.ts";
import type { Annotation, Components, Element, FieldPath, Step } from "./model.ts";
import type { SchemaFile } from "./schema-file.ts";

export interface SchemaProperty extends PropertyDefinition {
  readonly name: string;
  readonly namespace: string;
  /** Such as `Orders.PropertySchema.Region`. Undefined if no project lists the file. */
  readonly dotNetName: string | undefined;
  /** Its XSD type, such as `int`. */
  readonly builtIn: string;
  readonly base: "MessageDataPropertyBase" | "MessageContextPropertyBase" | "PartContextPropertyBase";
}

export interface Promotion extends FieldPath {
  readonly property: PropertyDefinition;
}

/** A kind of message: a root of a schema, or a type declared in waybill.yaml. */
export interface DocumentType {
  readonly messageType: string;
  /** The .NET name: the schema's, or `Schema+Root` where the schema has several roots. */
  readonly typeName: string | undefined;
  /** `typeName` with its assembly and version, for `BTS.SchemaStrongName`. */
  readonly strongName: string | undefined;
  readonly version: string | undefined;
  /** Both are undefined for a type that is declared without a schema. */
  readonly schema: Schema | undefined;
  readonly root: Element | undefined;
  readonly promotions: readonly Promotion[];
  readonly distinguished: readonly FieldPath[];
  /** For an envelope, the path from the root to the node whose children are the documents. */
  readonly bodyPath: readonly Step[] | undefined;
}

/** A compiled .xsd file. */
export interface Schema {
  readonly path: string;
  readonly dotNet: DotNetType | undefined;
  readonly targetNamespace: string;
  readonly kind: "document" | "property" | "flat-file";
  /** `b:schemaInfo`. */
  readonly info: Annotation;
  /** Its global elements and those that it includes, in schema order. */
  readonly elements: readonly Element[];
  /** One for each root: the element that `root_reference` names, or else every global element. */
  readonly documents: readonly DocumentType[];
  /** What a property schema defines. */
  readonly properties: readonly SchemaProperty[];
  readonly components: Components;
  /** The parsed file, which leads to those that it imports. */
  readonly file: SchemaFile;
}
