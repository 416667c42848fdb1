// The standard components as classes, which C# can make, call and inherit from.
import {
  bound,
  dispatched,
  each,
  exceptionType,
  fields,
  List,
  MemoryStream,
  optional,
  Stream,
  type DotNetException,
  type Members,
  type TypeDefinition,
} from "../../dotnet/index.ts";
import { bodyOf, tooLarge, type Message } from "../../messages/index.ts";
import type { Disassembled, PipelineRun } from "../pipeline.ts";
import { simplified } from "../settings.ts";
import { findStandardComponent } from "../standard-components.ts";
import type { Step } from "../step.ts";
import { finished, MemorySpool } from "./blocking.ts";
import { BaseMessage } from "./messages.ts";
import { asException, catchableAs, componentNamespace, type PipelineContext } from "./pipeline-context.ts";
import type { PropertyBag } from "./properties.ts";

export const destinationKey = "BTS.MessageDestination";
export const suspendQueue = "SuspendQueue";

/** A schema as a component's property names it. */
interface SchemaName {
  readonly SchemaName: string;
  TargetNamespace: string | null;
}

const schemaNamed = (name: string | null = ""): SchemaName => ({ SchemaName: name ?? "", TargetNamespace: null });

/** An instance. A C# class that inherits from it takes over its fields, so none is private. */
export class StandardInstance {
  readonly exception: string;
  /** By which casts know it. */
  readonly typeName: string;
  readonly properties = new Map<string, unknown>();
  inputs: BaseMessage[] = [];
  /** What `GetNext` has yet to give, last first. A function throws what ended the disassembly. */
  outputs: (BaseMessage | (() => never))[] = [];

  constructor(className: string, exception: string) {
    this.typeName = className;
    this.exception = exception;
  }

  load(bag: PropertyBag): void {
    for (const [name, value] of bag.values) this.properties.set(name, value);
  }

  probe(context: PipelineContext, input: BaseMessage): boolean {
    return catchableAs(this.exception, () => {
      const message = inMemory(input, context);
      return finished(this.step(context).probe?.(message, runOf(context)) ?? true);
    });
  }

  /** As in BizTalk, nothing is read until the first document is asked for. */
  disassemble(_context: PipelineContext, input: BaseMessage): void {
    this.inputs.push(input);
  }

  addDocument(_context: PipelineContext, input: BaseMessage): void {
    this.inputs.push(input);
  }

  next(context: PipelineContext): BaseMessage | null {
    while (this.outputs.length === 0 && this.inputs.length > 0) this.split(context, this.inputs.shift()!);
    const output = this.outputs.pop() ?? null;
    return typeof output === "function" ? output() : output;
  }

  execute(context: PipelineContext, input: BaseMessage): BaseMessage | null {
    this.inputs = [input];
    return this.next(context);
  }

  assemble(context: PipelineContext): BaseMessage | null {
    const [first, ...others] = this.inputs.splice(0).map((input) => inMemory(input, context));
    if (!first) return null;
    const gather = (): Message => finished(this.step(context).gather!(first, runOf(context), others));
    return new BaseMessage(context.values, catchableAs(this.exception, gather), context.run);
  }

  private split(context: PipelineContext, input: BaseMessage): void {
    const outputs: this["outputs"] = [];
    const keep = ({ message, error, recoverable = false }: Disassembled): undefined => {
      const output = Object.assign(new BaseMessage(context.values, message, context.run), { recoverable });
      if (error !== undefined) {
        output.error = asException(this.exception, error) as DotNetException;
        output.Context!.context.write(destinationKey, suspendQueue);
      }
      outputs.push(output);
    };
    try {
      finished(this.step(context).run(inMemory(input, context), runOf(context), keep, context.isResumed));
    } catch (error) {
      outputs.push(() => {
        throw asException(this.exception, error);
      });
    }
    this.outputs = outputs.reverse();
  }

  private step({ position }: PipelineContext): Step {
    const nameOf = (schema: unknown): unknown => (schema as SchemaName | null)?.SchemaName ?? schema;
    const plain = (value: unknown): unknown => (value instanceof List ? value.items.map(nameOf) : nameOf(value));
    return position.standardStep(this.typeName, new Map([...this.properties].map(([key, one]) => [key, plain(one)])));
  }
}

function runOf({ run }: PipelineContext): PipelineRun {
  return { ...run, spool: new MemorySpool(run.limits.treeBytes) };
}

/** The message can be read again afterwards, as it must be after a probe. */
function inMemory(input: BaseMessage, { run }: PipelineContext): Message {
  const bodies = input.ordered.map(([, part]) => {
    const { rest } = part;
    if (!(rest instanceof Stream) && rest.bytes) return rest;
    const stream = dispatched(part.stream!);
    const start = stream.canSeek ? stream.position : undefined;
    const bytes = stream.read(run.limits.treeBytes);
    if (stream.read(1).length > 0) throw tooLarge("treeBytes", run.limits.treeBytes);
    if (start === undefined) part.data = new MemoryStream(bytes);
    else stream.position = start;
    return bodyOf(Buffer.from(bytes));
  });
  return input.toMessage(bodies);
}

const call = "IPipelineContext! pContext";
const callWith = `${call}, IBaseMessage! pInMsg`;

/** What each of the interfaces of a component has, as a standard component does it. */
export const roleMembers = {
  IComponent: {
    [`IBaseMessage Execute(${callWith})`]: (self: StandardInstance, context: PipelineContext, input: BaseMessage) =>
      self.execute(context, input),
  },
  IProbeMessage: {
    [`bool Probe(${callWith})`]: (self: StandardInstance, context: PipelineContext, input: BaseMessage) =>
      self.probe(context, input),
  },
  IDisassemblerComponent: {
    [`void Disassemble(${callWith})`]: (self: StandardInstance, context: PipelineContext, input: BaseMessage) =>
      self.disassemble(context, input),
    [`IBaseMessage GetNext(${call})`]: (self: StandardInstance, context: PipelineContext) => self.next(context),
  },
  IAssemblerComponent: {
    [`void AddDocument(${callWith})`]: (self: StandardInstance, context: PipelineContext, input: BaseMessage) =>
      self.addDocument(context, input),
    [`IBaseMessage Assemble(${call})`]: (self: StandardInstance, context: PipelineContext) => self.assemble(context),
  },
  IPersistPropertyBag: {
    "void Load(IPropertyBag! propertyBag, int errorLog)": (self: StandardInstance, bag: PropertyBag) => self.load(bag),
  },
} as const satisfies Record<string, Members>;

export type Role = keyof typeof roleMembers;

const readers = {
  bool: (value: unknown) => value === true || String(value).toLowerCase() === "true",
  string: (value: unknown) => value ?? null,
  SchemaWithNone: (value: unknown) => (typeof value === "object" && value ? value : schemaNamed(value as string)),
  SchemaList: (value: unknown) =>
    value instanceof List ? value : listOf(((value as string | null) ?? "").split("|").filter(Boolean)),
};

function listOf(names: readonly string[]): List {
  return Object.assign(new List(), { items: names.map(schemaNamed) });
}

type Properties = Partial<Record<keyof typeof readers, string>>;

const disassembler: readonly Role[] = ["IDisassemblerComponent", "IProbeMessage"];
const recoverable = "RecoverableInterchangeProcessing";
const flatSchemas = "DocumentSpecName HeaderSpecName TrailerSpecName";

/** By class: the exception that it throws, its interfaces and its properties. */
const classes: Readonly<Record<string, readonly [string, readonly Role[], Properties]>> = {
  XmlDasmComp: [
    "XmlDasmException",
    disassembler,
    {
      SchemaList: "DocumentSpecNames EnvelopeSpecNames",
      bool: `AllowUnrecognizedMessage ValidateDocument ${recoverable}`,
    },
  ],
  FFDasmComp: [
    "FFDasmException",
    disassembler,
    { SchemaWithNone: flatSchemas, bool: `PreserveHeader ValidateDocumentStructure ${recoverable}` },
  ],
  XmlAsmComp: [
    "XmlAsmException",
    ["IAssemblerComponent"],
    {
      SchemaList: "DocumentSpecNames EnvelopeDocSpecNames",
      bool: "AddXMLDeclaration PreserveBom",
      string: "XmlAsmProcessingInstructions",
    },
  ],
  FFAsmComp: ["FFAsmException", ["IAssemblerComponent"], { SchemaWithNone: flatSchemas, bool: "PreserveBom" }],
  XmlValidator: ["XmlValidatorException", ["IComponent"], { bool: recoverable }],
  JsonDecoder: ["JsonDecoderException", ["IComponent"], { string: "RootNode RootNodeNamespace" }],
  JsonEncoder: ["JsonEncoderException", ["IComponent"], { bool: "RemoveOuterEnvelope" }],
};

function propertyMembers(className: string, properties: Properties): Members {
  const settings = Object.values(findStandardComponent(className)!.settings);
  return each(Object.entries(properties), ([type, names]) =>
    each(names.split(" "), (name) => {
      const key = simplified(name);
      const usual = type === "bool" && settings.find(({ property = "" }) => simplified(property) === key)?.fallback;
      const get = ({ properties: own }: StandardInstance): unknown =>
        own.set(key, readers[type as keyof Properties](own.get(key) ?? (usual || null))).get(key);
      const set = (self: StandardInstance, value: unknown): unknown => self.properties.set(key, value);
      return { [`${type} ${name}`]: get, [`set ${type} ${name}`]: set };
    }),
  );
}

const utilities = `${componentNamespace}.Utilities`;

const schemaTypes: readonly TypeDefinition[] = [
  {
    name: `${utilities}.Schema`,
    members: {
      ...optional("new", [], ["string name"], schemaNamed),
      ...fields("string", "SchemaName TargetNamespace"),
      "string DocSpecName": ({ SchemaName }: SchemaName) => SchemaName.split(",")[0]!.trim(),
      "string AssemblyName": ({ SchemaName }: SchemaName) => SchemaName.split(",").slice(1).join(",").trim(),
      "string ToString()": ({ SchemaName }: SchemaName) => SchemaName,
    },
  },
  {
    name: `${utilities}.SchemaWithNone`,
    supertypes: [`${utilities}.Schema`],
    members: optional("new", [], ["string name"], schemaNamed),
  },
  {
    name: `${utilities}.SchemaList`,
    supertypes: [`List<${utilities}.Schema>`],
    members: { "new()": () => listOf([]) },
  },
];

/** `onUse` is called when code that makes one of them is compiled. */
export function standardTypes(onUse: () => void): TypeDefinition[] {
  const definitions = Object.entries(classes).flatMap(([shortName, [exception, own, properties]]) => {
    const [name, thrown] = [`${componentNamespace}.${shortName}`, `${componentNamespace}.${exception}`];
    const roles: readonly Role[] = [...own, "IPersistPropertyBag"];
    const methods = roles.flatMap((role) => Object.entries(roleMembers[role]));
    const members: Members = {
      "new()": bound(() => {
        onUse();
        return () => new StandardInstance(name, thrown);
      }),
      "virtual void InitNew()": () => {},
      ...Object.fromEntries(methods.map(([signature, body]) => [`virtual ${signature}`, body])),
      ...propertyMembers(name, properties),
    };
    return [
      { name, class: StandardInstance, supertypes: [...roles, "IBaseComponent"], members },
      exceptionType(thrown, "Microsoft.BizTalk.Message.Interop.BTSException"),
    ];
  });
  return [...definitions, ...schemaTypes];
}
