// The interfaces that BizTalk gives to a pipeline component.
import { randomUUID } from "node:crypto";
import {
  bound,
  dispatched,
  DotNetException,
  each,
  Enumerator,
  enumOf,
  exceptionType,
  fields,
  nothing,
  overloads,
  QualifiedName,
  refused,
  Table,
  type Members,
  type Ref,
  type Stream,
  type TypeDefinition,
} from "../../dotnet/index.ts";
import { splitPropertyKey } from "../../messages/index.ts";
import type { DocumentType, FieldPath, SchemaCatalog } from "../../schemas/index.ts";
import type { ContextProperties } from "../context-properties.ts";
import { stageIds } from "../plan.ts";
import { BaseMessage, MessagePart } from "./messages.ts";
import { componentNamespace, documentNamed, documentSpecException, PipelineContext } from "./pipeline-context.ts";
import { MessageContext, PropertyBag, type PropertyValues } from "./properties.ts";
import { roleMembers } from "./standard-types.ts";

const messaging = "Microsoft.BizTalk.Message.Interop";
export const interop = `${componentNamespace}.Interop`;
const eventObservation = "Microsoft.BizTalk.Bam.EventObservation";

const guidOfStage = (stageId: string): string => `${stageId}-4cce-4536-83fa-4a5040674ad6`;

function face(name: string, members: Members, more: Partial<TypeDefinition> = {}): TypeDefinition {
  return { name, kind: "interface", members, ...more };
}

function guid<Self>(textOf: (self: Self) => string): Members[string] {
  return bound(
    ({ embedding, result }) =>
      (self: Self) =>
        embedding().textFormOf(result)!.parse(textOf(self)),
  );
}

const named = "string! strName, string! strNamespace";

const bagMembers: Members = {
  [`object Read(${named})`]: (self: MessageContext, name: string, namespace: string) => self.read(name, namespace),
  [`void Write(${named}, object obj)`]: (self: MessageContext, name: string, namespace: string, value: unknown) =>
    self.set("write", name, namespace, value),
  "uint CountProperties": (self: MessageContext) => self.keys.length,
  "object ReadAt(int index, out string strName, out string strNamespace)": (
    self: MessageContext,
    index: number,
    name: Ref<string>,
    namespace: Ref<string>,
  ) => {
    ({ name: name.value, namespace: namespace.value } = self.nameAt(index));
    return self.read(name.value, namespace.value);
  },
};

const contextMembers: Members = {
  [`void Promote(${named}, object obj)`]: (self: MessageContext, name: string, namespace: string, value: unknown) =>
    self.set("promote", name, namespace, value),
  [`bool IsPromoted(${named})`]: (self: MessageContext, name: string, namespace: string) =>
    self.isPromoted(name, namespace),
  [`ContextPropertyType GetPropertyType(${named})`]: (self: MessageContext, name: string, namespace: string) =>
    Number(self.isPromoted(name, namespace)),
};

function giveSize(parts: readonly MessagePart[], size: Ref<bigint>, isKnown: Ref<boolean>): void {
  const streams = parts.flatMap(({ stream }) => (stream ? [dispatched(stream)] : []));
  isKnown.value = streams.every(({ canSeek }) => canSeek);
  size.value = BigInt(isKnown.value ? streams.reduce((sum, { length }) => sum + length, 0) : 0);
}

const getSize = "void GetSize(out ulong lSize, out bool fImplemented)";

const partMembers: Members = {
  "Stream Data": (self: MessagePart) => self.data,
  "set Stream Data": (self: MessagePart, stream: Stream | null) => (self.data = stream),
  "Stream GetOriginalDataStream()": (self: MessagePart) => self.stream,
  ...fields("string", "ContentType Charset"),
  ...fields("IBasePropertyBag", "PartProperties"),
  "bool IsMutable": () => true,
  "Guid PartID": guid((self: { id?: string }) => (self.id ??= randomUUID())),
  [getSize]: (self: MessagePart, size: Ref<bigint>, isKnown: Ref<boolean>) => giveSize([self], size, isKnown),
};

const messageMembers: Members = {
  ...fields("IBaseMessageContext", "Context"),
  "Guid MessageID": guid((self: BaseMessage) => (self.id ??= randomUUID())),
  "bool IsMutable": () => true,
  "int PartCount": (self: BaseMessage) => self.parts.size,
  "string BodyPartName": (self: BaseMessage) => self.bodyName,
  "IBaseMessagePart BodyPart": (self: BaseMessage) => self.parts.get(self.bodyName!) ?? null,
  "IBaseMessagePart GetPart(string! partName)": (self: BaseMessage, name: string) => self.parts.get(name) ?? null,
  "IBaseMessagePart GetPartByIndex(int index, out string partName)": (
    self: BaseMessage,
    index: number,
    name: Ref<string>,
  ) => {
    const entry = [...self.parts][index];
    if (!entry) throw new DotNetException("System.ArgumentException", `The message has no part ${index}.`);
    name.value = entry[0];
    return entry[1];
  },
  "void AddPart(string! partName, IBaseMessagePart! part, bool bBody)": (
    self: BaseMessage,
    ...given: Parameters<BaseMessage["add"]>
  ) => self.add(...given),
  "void RemovePart(string! partName)": (self: BaseMessage, name: string) => self.remove(name),
  "Exception GetErrorInfo()": (self: BaseMessage) => self.error,
  "void SetErrorInfo(Exception errInfo)": (self: BaseMessage, error: DotNetException | null) => (self.error = error),
  [getSize]: (self: BaseMessage, size: Ref<bigint>, isKnown: Ref<boolean>) =>
    giveSize([...self.parts.values()], size, isKnown),
};

const messageTypes: readonly TypeDefinition[] = [
  face(`${messaging}.IBaseMessageContext`, contextMembers, { class: MessageContext, supertypes: ["IBasePropertyBag"] }),
  face(`${messaging}.IBasePropertyBag`, bagMembers),
  face(`${messaging}.IBaseMessagePart`, partMembers, { class: MessagePart }),
  face(`${messaging}.IBaseMessage`, messageMembers, { class: BaseMessage }),
  face(`${messaging}.IBaseMessageFactory`, {
    "IBaseMessage CreateMessage()": ({ values }: PipelineContext) => new BaseMessage(values),
    "IBaseMessagePart CreateMessagePart()": ({ values }: PipelineContext) => new MessagePart(values),
    ...overloads(
      ["IBaseMessageContext CreateMessageContext()", "IBasePropertyBag CreatePropertyBag()"],
      ({ values }: PipelineContext) => new MessageContext(values),
    ),
  }),
  enumOf(`${messaging}.ContextPropertyType`, "PropWritten PropPromoted PropPredicate PropWasPromoted"),
  exceptionType(`${messaging}.BTSException`, "System.ApplicationException"),
  ...[interop, "*"].map((namespace) => ({
    name: `${namespace}.PipelineUtil`,
    members: overloads(
      [
        "static IBaseMessageContext CloneMessageContext(IBaseMessageContext! context)",
        "static IBasePropertyBag CopyPropertyBag(IBasePropertyBag! bag, IBaseMessageFactory factory)",
      ],
      (context: MessageContext) => context.clone(),
    ),
  })),
];

const transactionRemedy =
  "No component can join the adapter's transaction: Waybill commits a message once its pipeline has ended. " +
  "Publish the message, and do that work in a send port or an orchestration that subscribes to it.";

interface DocumentSpec {
  readonly typeName: string;
  readonly document: DocumentType;
}

const specOf = (document: DocumentType): DocumentSpec => ({ typeName: `${interop}.DocumentSpec`, document });

const pipelineContextMembers: Members = {
  ...overloads(["IBaseMessageFactory GetMessageFactory()", "IResourceTracker ResourceTracker"], (self: object) => self),
  "string PipelineName": ({ position }: PipelineContext) => position.pipelineName,
  "Guid StageID": guid(({ position }: PipelineContext) => guidOfStage(position.stageId)),
  "int StageIndex": ({ position }: PipelineContext) => position.stageIndex,
  "int ComponentIndex": ({ position }: PipelineContext) => position.componentIndex,
  "IDocumentSpec GetDocumentSpecByType(string! DocType)": (self: PipelineContext, messageType: string) =>
    specOf(self.documentOfType(messageType)),
  "IDocumentSpec GetDocumentSpecByName(string! DocSpecName)": (self: PipelineContext, name: string) =>
    specOf(documentNamed(self.position.types.catalog, name, self.position.from)),
  [`${eventObservation}.EventStream GetEventStream()`]: () => ({
    typeName: `${eventObservation}.MessagingEventStream`,
  }),
};

const categories = {
  Any: stageIds.preAssemble,
  Decoder: stageIds.decode,
  DisassemblingParser: stageIds.disassemble,
  Validate: stageIds.validate,
  PartyResolver: stageIds.resolveParty,
  AssemblingSerializer: stageIds.assemble,
  Encoder: stageIds.encode,
};

const componentTypes: readonly TypeDefinition[] = [
  ...Object.entries(roleMembers).map(([role, members]) => face(`${interop}.${role}`, members)),
  // Only the designer calls their members. With none declared here, those of a component are never compiled.
  face(`${interop}.IBaseComponent`, {}),
  face(`${interop}.IComponentUI`, {}),
  {
    name: `${componentNamespace}.BaseCustomTypeDescriptor`,
    members: { "new(System.Resources.ResourceManager resourceManager)": () => ({}) },
  },
  face(
    `${interop}.IPropertyBag`,
    {
      "void Read(string! propName, out object ptrVar, int errorLog)": (
        self: PropertyBag,
        name: string,
        value: Ref<unknown>,
      ) => (value.value = self.read(name)),
      "void Write(string! propName, ref object ptrVar)": (self: PropertyBag, name: string, value: Ref<unknown>) =>
        self.write(name, value.value),
    },
    { class: PropertyBag },
  ),
  face(`${interop}.IPipelineContext`, pipelineContextMembers, { class: PipelineContext }),
  face(`${interop}.IPipelineContextEx`, {
    "object GetTransaction()": refused("IPipelineContextEx.GetTransaction", transactionRemedy),
  }),
  // No stream holds anything but memory, so there is nothing to free.
  face(`${interop}.IResourceTracker`, overloads(["void AddResource(object obj)", "void DisposeAll()"], nothing)),
  {
    name: `${interop}.CategoryTypes`,
    members: each(Object.entries(categories), ([name, id]) => ({
      [`const string CATID_${name}`]: () => guidOfStage(id),
    })),
  },
];

interface Annotation extends FieldPath {
  readonly typeName: string;
  readonly key?: string;
}

const fieldMembers: Members = {
  "string XPath": (self: Annotation) => self.xpath,
  "string XSDType": (self: Annotation) => self.builtIn ?? "string",
};

function documentTypes(catalog: SchemaCatalog, values: () => PropertyValues): TypeDefinition[] {
  const [promoted, distinguished] = [
    `${interop}.IPropertyAnnotation`,
    "Microsoft.XLANGs.RuntimeTypes.DistinguishedFieldDefinition",
  ];
  return [
    face(`${interop}.IDocumentSpec`, {
      "string DocType": ({ document }: DocumentSpec) => document.messageType,
      "string DocSpecName": ({ document }: DocumentSpec) => document.typeName ?? document.messageType,
      "string DocSpecStrongName": ({ document }: DocumentSpec) =>
        document.strongName ?? document.typeName ?? document.messageType,
      "IEnumerator GetPropertyAnnotationEnumerator()": ({ document }: DocumentSpec) =>
        new Enumerator(document.promotions.map((field) => ({ ...field, key: field.property.key, typeName: promoted }))),
      "IDictionaryEnumerator GetDistinguishedPropertyAnnotationEnumerator()": ({ document }: DocumentSpec) => {
        const table = new Table();
        for (const field of document.distinguished) table.set(field.xpath, { ...field, typeName: distinguished });
        return new Enumerator(table);
      },
    }),
    {
      name: `${interop}.DocumentSpec`,
      supertypes: ["IDocumentSpec"],
      members: {
        "new(string! docSpecName, string assemblyName)": (name: string, assembly: string | null) =>
          specOf(documentNamed(catalog, assembly ? `${name}, ${assembly}` : name)),
      },
    },
    face(promoted, {
      ...fieldMembers,
      "string Name": ({ key }: Annotation) => splitPropertyKey(key!).name,
      "string Namespace": ({ key }: Annotation) => splitPropertyKey(key!).namespace,
    }),
    { name: distinguished, members: fieldMembers },
    exceptionType(documentSpecException, `${messaging}.BTSException`),
    {
      name: "*.Globals",
      members: { "const string DistinguishedFieldsNamespace": () => splitPropertyKey("Distinguished.").namespace },
    },
    {
      name: `${componentNamespace}.PromotingMap`,
      members: {
        "new()": () => ({}),
        "object MapValue(string! value, string xsdType)": (_: object, text: string, builtIn: string) =>
          values().parse(text, builtIn),
      },
    },
  ];
}

/** `new BTS.MessageType().Name`, for each property that has a class. */
function propertyTypes(properties: ContextProperties): TypeDefinition[] {
  const base = "Microsoft.XLANGs.BaseTypes.PropertyBase";
  const kinds = ["MessageContextPropertyBase", "MessageDataPropertyBase"].map((name) => base.replace(/\w+$/, name));
  const nameOf = ({ typeName }: { typeName: string }): QualifiedName => {
    const { name, namespace } = splitPropertyKey(properties.find(typeName)!.key);
    return new QualifiedName(name, namespace);
  };
  return [
    { name: base, members: overloads(["XmlQualifiedName Name", "XmlQualifiedName QName"], nameOf) },
    ...kinds.map((name) => ({ name, supertypes: [base] })),
    ...Array.from(properties.names, (name) => ({
      name,
      supertypes: kinds,
      members: { "new()": () => ({ typeName: name }) },
    })),
  ];
}

/** `values` is asked for only while code runs. */
export function interopTypes(
  catalog: SchemaCatalog,
  properties: ContextProperties,
  values: () => PropertyValues,
): TypeDefinition[] {
  return [...messageTypes, ...componentTypes, ...documentTypes(catalog, values), ...propertyTypes(properties)];
}
