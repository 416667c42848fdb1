// BizTalk's own .NET types, as expressions and helper classes see them.
import {
  bound,
  DotNetException,
  exceptionType,
  type Members,
  type Type,
  type TypeDefinition,
} from "../../dotnet/index.ts";
import { bodyOf } from "../../messages/index.ts";
import type { ContextProperties, Property } from "../../pipelines/index.ts";
import { Data, type HeldMessage } from "../engine/values.ts";
import { xlangException, xlangMessage, xlangPart, xmlDocument, type Contents } from "./contents.ts";
import { contentTypeKey, MessageView, PartView } from "./message-view.ts";
import { partyDefinition } from "./role-links.ts";

export const baseTypes = "Microsoft.XLANGs.BaseTypes";
export const pipelineTypes = "Microsoft.XLANGs.Pipeline";
export const soapException = "System.Web.Services.Protocols.SoapException";

/** The messages that go into a send pipeline or come out of a receive pipeline, and a place among them. */
export type MessageList = Data<{ readonly messages: HeldMessage[]; at: number }>;

export function messageList(messages: HeldMessage[]): MessageList {
  return new Data({ messages, at: -1 });
}

function detail(type: string, name: string): Members {
  return { [`${type} ${name}`]: (self: DotNetException) => self.details[name] ?? null };
}

function exception(name: string, base: string, members: Members = {}): TypeDefinition {
  const plain = exceptionType(name, base);
  return { ...plain, members: { ...plain.members, ...members } };
}

function exceptionTypes(contents: () => Contents): TypeDefinition[] {
  const root = `${baseTypes}.XLANGsException`;
  const plain = `MissingPropertyException InvalidPropertyValueException TimeoutException PersistenceException
    CorrelationViolationException XPathUpdateException TransformationFailureException UnexpectedMessageTypeException
    InvalidPartyException`;
  const retry = `${baseTypes}.RetryTransactionException`;
  return [
    exception(root, "System.ApplicationException"),
    ...plain.split(/\s+/).map((name) => exception(`${baseTypes}.${name}`, root)),
    exception(`${pipelineTypes}.XLANGPipelineManagerException`, root),
    exception(`${baseTypes}.DeliveryFailureException`, root, {
      ...detail("string", "ErrorDescription"),
      ...detail("string", "ErrorCode"),
      ...detail("string", "ErrorCategory"),
      ...detail("string", "NAckID"),
    }),
    exception(retry, root, {
      "new(TimeSpan delayFor)": (delay: unknown) => {
        const made = new DotNetException(retry, "The transaction is to be retried.");
        made.details["DelayFor"] = delay;
        return made;
      },
      ...detail("TimeSpan", "DelayFor"),
      "set TimeSpan DelayFor": (self: DotNetException, delay: unknown) => void (self.details["DelayFor"] = delay),
    }),
    exception(soapException, "System.SystemException", {
      ...detail("string", "Actor"),
      "System.Xml.XmlNode Detail": ({ details }: DotNetException) => {
        const fault = details["Fault"] as string | undefined;
        const path = "(//*[local-name()='detail' or local-name()='Detail'])[1]";
        return fault ? contents().embedding.objects.select(Buffer.from(fault), path).first : null;
      },
    }),
  ];
}

function messageTypes(properties: ContextProperties, contents: () => Contents): TypeDefinition[] {
  const propertyOf = ({ name }: Type): Property => {
    const property = properties.find(name);
    if (!property) throw new DotNetException("System.ArgumentException", `${name} is not a context property.`);
    return property;
  };
  const partOf = (self: MessageView, index: number): PartView => {
    if (self.message.parts[index]) return new PartView(self, index);
    throw new DotNetException("System.ArgumentException", `The message ${self.name} has no such part.`);
  };
  const load = (self: PartView, value: unknown): void => {
    const { embedding } = contents();
    self.load(embedding.unbox(value), embedding.typeOf(value));
  };
  const addPart = (self: MessageView, value: unknown, name: string): void => {
    self.message.parts = [...self.message.parts, { name, body: bodyOf("") }];
    load(new PartView(self, self.message.parts.length - 1), value);
  };
  const retrieve = (self: PartView, type: Type): unknown => {
    const read = contents().readerFor(type);
    if (!read) throw new DotNetException("System.InvalidCastException", `A part cannot be retrieved as ${type.name}.`);
    return contents().embedding.box(read(self.part, self.owner.limits), type);
  };
  return [
    {
      name: xlangMessage,
      class: MessageView,
      supertypes: ["IDisposable"],
      members: {
        "string Name": (self: MessageView) => self.name,
        "int Count": (self: MessageView) => self.message.parts.length,
        [`${xlangPart} this[int]`]: partOf,
        [`${xlangPart} this[string]`]: (self: MessageView, name: string) =>
          partOf(
            self,
            self.message.parts.findIndex((part) => part.name === name),
          ),
        "object GetPropertyValue(Type! property)": (self: MessageView, type: Type) => {
          const { key, builtIn } = propertyOf(type);
          const [value, form] = [self.property(key), contents().formOf(builtIn)];
          return value === undefined ? null : contents().embedding.box(form.parse(String(value)), form.type);
        },
        "void SetPropertyValue(Type! property, object value)": (self: MessageView, type: Type, value: unknown) => {
          const { embedding } = contents();
          self.setProperty(propertyOf(type), embedding.unbox(value), embedding.typeOf(value));
        },
        "void AddPart(object part, string name)": addPart,
        [`void AddPart(${xlangPart}! part)`]: (self: MessageView, part: PartView) =>
          addPart(self, part, part.part.name),
        "void Dispose()": () => {},
      },
    },
    {
      name: xlangPart,
      class: PartView,
      supertypes: ["IDisposable"],
      serializes: ["type", "source"],
      members: {
        "string Name": (self: PartView) => self.part.name,
        "object RetrieveAs(Type! type)": retrieve,
        "void LoadFrom(object source)": load,
        "object GetPartProperty(Type! property)": (self: PartView, { name }: Type) => self.property(name),
        "void SetPartProperty(Type! property, object value)": (self: PartView, { name }: Type, value: string | null) =>
          self.setProperty(name, value),
        "string GetXPathValue(string! xpath)": ({ part, owner }: PartView, xpath: string) =>
          contents().xpath(xpath).string(contents().treeOf(part, owner.limits)),
        [`static ${xmlDocument} operator implicit(${xlangPart})`]: (self: PartView) =>
          retrieve(self, contents().embedding.get(xmlDocument)),
        "void Dispose()": () => {},
      },
    },
  ];
}

export function currentOf({ content: { messages, at } }: MessageList): HeldMessage {
  const message = messages[at];
  if (!message) throw xlangException("XLANGsException", "There is no current message. Call MoveNext first.");
  return message;
}

const enumerating: Members = {
  "bool MoveNext()": ({ content }: MessageList) => ++content.at < content.messages.length,
  "void Reset()": ({ content }: MessageList) => void (content.at = -1),
};

const pipelineMessageTypes: readonly TypeDefinition[] = [
  {
    name: `${pipelineTypes}.SendPipelineInputMessages`,
    members: {
      "new()": () => messageList([]),
      "int Count": ({ content }: MessageList) => content.messages.length,
      [`void Add(${xlangMessage}! message)`]: ({ content }: MessageList, { message }: MessageView) =>
        void content.messages.push(message.copy()),
      [`${pipelineTypes}.SendPipelineInputEnumerator GetEnumerator()`]: ({ content }: MessageList) =>
        messageList([...content.messages]),
    },
  },
  { name: `${pipelineTypes}.SendPipelineInputEnumerator`, members: enumerating },
  {
    name: `${pipelineTypes}.ReceivePipelineOutputMessages`,
    members: {
      ...enumerating,
      [`void GetCurrent(${xlangMessage}! message)`]: (self: MessageList, target: MessageView) =>
        target.become(currentOf(self)),
    },
  },
];

/** `contents` is asked for only while code runs. */
export function libraryTypes(properties: ContextProperties, contents: () => Contents): TypeDefinition[] {
  // Maps and pipelines are chosen by such a name, and have no class here.
  const typeNamed = bound(({ registry }) => (qualified: string) => {
    const name = qualified.split(",")[0]!.trim();
    return registry.find(name, []) ?? registry.missing(name);
  });
  return [
    ...exceptionTypes(contents),
    ...messageTypes(properties, contents),
    ...pipelineMessageTypes,
    partyDefinition,
    { name: "System.Type", members: { "static Type GetType(string! typeName)": typeNamed } },
    // For `typeof(BTS.MessageType)`.
    ...Array.from([...properties.names, contentTypeKey], (name) => ({ name })),
  ];
}
