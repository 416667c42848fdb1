import { defaultLimits, didYouMean, type Compiled, type Limits, type Services } from "../../../base/index.ts";
import type { MessageMap } from "../../../maps/index.ts";
import type { FindProperty, PropertyType } from "../../../messages/index.ts";
import type { PipelineCompiler } from "../../../pipelines/index.ts";
import type { RuleEngine } from "../../../rules/index.ts";
import type { DocumentType, Element, SchemaCatalog } from "../../../schemas/index.ts";
import type { Bridge, MessageKind } from "../../xlang/bridge.ts";

/** What an application gives its TypeScript orchestrations. */
export interface Surroundings {
  /** By their names under `messages`. */
  readonly messages: ReadonlyMap<string, { readonly messageType: string; readonly format: "xml" | "json" }>;
  readonly catalog: SchemaCatalog;
  readonly pipelines: PipelineCompiler;
  readonly maps: { find(name: string, from: string): Promise<Compiled<MessageMap>> };
  readonly rules: () => Promise<RuleEngine>;
  readonly findProperty: FindProperty;
  readonly services: Services;
  readonly openBridge: (from: string) => Promise<Bridge>;
  readonly hasDotNetSources: () => boolean;
  readonly isDeployed: (name: string) => boolean;
  /** The name under which a file's orchestration is deployed. */
  readonly nameOf: (path: string) => string | undefined;
}

/** A type of message. */
export interface Kind {
  readonly name: string;
  readonly messageType: string;
  readonly format: "xml" | "json";
  readonly root: Element | undefined;
  readonly strongName: string | undefined;
  readonly promotions: readonly Field[];
  /** Of a type that goes by its .NET name, and so behaves as in an .odx. */
  readonly dotNet?: MessageKind;
}

export function isDotNetName(name: string): boolean {
  return /^[\p{L}\d_]+([.+][\p{L}\d_]+)+$/u.test(name);
}

export interface Field {
  readonly key: string;
  readonly type: PropertyType | undefined;
  /** Keys in the body. One that is undefined is any. A position counts from 1. */
  readonly steps: readonly { readonly key: string | undefined; readonly position?: number | undefined }[];
  readonly default?: string | undefined;
}

/** Finds message types and properties by the names that authors give them. */
export class Kit {
  readonly surroundings: Surroundings;
  /** Those of the last step. A message that is restored has no other way to know them. */
  limits: Limits = defaultLimits;
  /** Only if the orchestration has to do with .NET, as it loads the compiler of C#. */
  bridge: Bridge | undefined;
  readonly #kinds = new Map<string, Kind>();
  readonly #properties = new Map<string, ReturnType<FindProperty>>();

  constructor(surroundings: Surroundings) {
    this.surroundings = surroundings;
  }

  get dotNet(): Bridge {
    if (!this.bridge) throw new TypeError("This needs a message whose type goes by its .NET name.");
    return this.bridge;
  }

  /** By its name under `messages`, its .NET name or its message type. */
  kind(name: string): Kind | undefined {
    const kind = this.#kinds.get(name) ?? this.#findKind(name);
    if (kind) this.#kinds.set(name, kind);
    return kind;
  }

  unknownKind(name: string): string {
    const hint = didYouMean(name, this.surroundings.messages.keys()) ?? "Declare it under `messages` in waybill.yaml.";
    return `There is no message type ${name}. ${hint}`;
  }

  property(name: string): ReturnType<FindProperty> {
    const known = this.#properties.get(name) ?? this.#findProperty(name);
    // A name may come from a message.
    if (this.#properties.size < 10_000) this.#properties.set(name, known);
    return known;
  }

  #findProperty(name: string): ReturnType<FindProperty> {
    const property = isDotNetName(name) ? this.bridge?.property(name) : undefined;
    if (!property) return this.surroundings.findProperty(name);
    return property.builtIn === undefined ? { ...this.surroundings.findProperty(name), key: property.key } : property;
  }

  #findKind(given: string): Kind | undefined {
    const { messages, catalog, pipelines } = this.surroundings;
    const dotNet = !messages.has(given) && isDotNetName(given) && this.bridge?.messageKind(given.replace("+", "."));
    if (dotNet) {
      const { messageTypes: [messageType = ""] = [], documents: [first] = [] } = dotNet.parts[0] ?? {};
      return {
        name: given,
        messageType,
        format: "xml",
        root: first?.root,
        strongName: undefined,
        promotions: [],
        dotNet,
      };
    }
    const document = messages.has(given) ? undefined : (catalog.byTypeName(given) ?? catalog.byMessageType(given));
    const wanted = document?.messageType ?? given;
    const [name, declared] =
      [...messages].find(([own]) => own === given) ?? [...messages].find(([, one]) => one.messageType === wanted) ?? [];
    if (declared?.format === "json") {
      const promotions = pipelines
        .jsonPromotions(name!)
        .map(({ key, type, steps }) => ({ key, type, steps: steps.map((step) => ({ key: step })) }));
      return { ...declared, name: name!, root: undefined, strongName: undefined, promotions };
    }
    const found = declared ? catalog.byMessageType(declared.messageType) : document;
    return found && xmlKind(name ?? given, found);
  }
}

function xmlKind(name: string, { messageType, root, strongName, promotions }: DocumentType): Kind {
  const fields = promotions.map(({ property, steps, default: fallback }) => ({
    ...property,
    default: fallback,
    steps: steps
      .slice(1)
      .map((step) => ({ key: step.name && `${step.attribute ? "@" : ""}${step.name}`, position: step.position })),
  }));
  return { name, messageType, format: "xml", root, strongName, promotions: fields };
}
