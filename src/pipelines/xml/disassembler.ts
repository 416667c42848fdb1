import { hasCode, isBadInput, WaybillError } from "../../base/index.ts";
import { mainBody, type Context, type Message } from "../../messages/index.ts";
import type { DocumentType } from "../../schemas/index.ts";
import { headOf } from "../bodies.ts";
import { badSettings, standardComponent } from "../component.ts";
import type { MessageTypes } from "../message-types.ts";
import type { Emit, PipelineRun } from "../pipeline.ts";
import { choice, flag, schemas } from "../settings.ts";
import { formatOf, sniffedBytes } from "../sniff.ts";
import { type Pending } from "../step.ts";
import { Disassembly, type DisassemblyRules } from "./disassembly.ts";
import { promotedBy } from "./fields.ts";
import { rootTypeOf } from "./reading.ts";
import { requireValidatable, validateDocument } from "./validator.ts";

export const allowUnrecognizedKey = "XMLNORM.AllowUnrecognizedMessage";

export const xmlDisassembler = standardComponent({
  name: "xmlDisassembler",
  className: "Microsoft.BizTalk.Component.XmlDasmComp",
  direction: "receive",
  isDisassembler: true,
  settings: {
    documents: schemas("DocumentSpecNames"),
    envelopes: schemas("EnvelopeSpecNames"),
    allowUnrecognized: flag("AllowUnrecognizedMessage"),
    validate: flag("ValidateDocument"),
    recoverable: flag("RecoverableInterchangeProcessing"),
    dtd: choice("DtdProcessing", ["prohibit", "ignore", "parse"], "parse"),
  },
  create({ documents, envelopes, allowUnrecognized, validate, recoverable, dtd }, workshop) {
    const { types } = workshop;
    requireEnvelopes(envelopes);
    if (validate && documents.length + envelopes.length === 0) {
      workshop.lacks("ValidateDocument is on, but no schemas are listed. List them in DocumentSpecNames.");
    }
    if (validate) requireValidatable(documents);

    const unlisted = types.catalog.documents.filter(
      ({ bodyPath }) => allowUnrecognized || (bodyPath ? envelopes : documents).length === 0,
    );

    const rulesFor = (context: Context, alone: boolean): DisassemblyRules => {
      const lenient = allowUnrecognized || context.flag(allowUnrecognizedKey);
      return {
        typeOf: (messageType, outer) => findType(messageType, outer, { types, documents, envelopes, lenient }, context),
        opensEnvelopes: !context.flag("XMLNORM.PromotePropertiesOnly"),
        sourceCharset: alone ? context.text("XMLNORM.SourceCharset") : undefined,
        validate: validate ? validateDocument : undefined,
        recoverable,
        dtd,
      };
    };
    return {
      promotes: promotedBy([...documents, ...envelopes, ...unlisted]),
      isUserCode: validate,
      run(message, run, emit, alone) {
        const { context } = message;
        const disassemble = (): Pending => new Disassembly(message, rulesFor(context, alone), run, emit).start();
        const mayBeEmpty = !alone && (allowUnrecognized || context.flag(allowUnrecognizedKey));
        return mayBeEmpty ? passingEmpty(message, emit, disassemble) : disassemble();
      },
      async probe(message, run) {
        const rules = rulesFor(message.context, false);
        if (mainBody(message).size === 0) return allowUnrecognized;
        return recognises(message, run, (messageType) => rules.typeOf(messageType, undefined));
      },
    };
  },
});

/** Marks the context of a message with its type and fields, and leaves its body alone. */
export function promoteFrom(message: Message, type: DocumentType, run: PipelineRun): Pending {
  const sourceCharset = message.context.text("XMLNORM.SourceCharset");
  const rules = {
    opensEnvelopes: false,
    recoverable: false,
    validate: undefined,
    dtd: "parse",
    sourceCharset,
  } as const;
  return new Disassembly(message, { ...rules, typeOf: () => type }, run, () => undefined).start();
}

export function requireEnvelopes(envelopes: readonly DocumentType[]): void {
  // A schema with several roots is listed as a whole, and one envelope among them is enough.
  const plain = envelopes.find(({ schema }) => !envelopes.some((other) => other.schema === schema && other.bodyPath));
  if (!plain) return;
  const message = `${plain.typeName ?? plain.messageType} is listed as an envelope, but it is not one.`;
  throw badSettings(message, 'Give its schema is_envelope="yes" and a body_xpath, or list it as a document.');
}

interface Accepted {
  readonly types: MessageTypes;
  readonly documents: readonly DocumentType[];
  readonly envelopes: readonly DocumentType[];
  readonly lenient: boolean;
}

function findType(
  messageType: string,
  outer: DocumentType | undefined,
  accepted: Accepted,
  context: Context,
): DocumentType | undefined {
  const { types, documents, envelopes, lenient } = accepted;
  const isIt = (type: DocumentType): boolean => type.messageType === messageType;
  const envelope = envelopes.find(isIt);
  if (envelope?.bodyPath && outer && envelopes.indexOf(outer) > envelopes.indexOf(envelope)) {
    throw new WaybillError("pipeline.envelope-order", {
      message: `The envelope ${messageType} stands inside ${outer.messageType}, but the pipeline lists it first.`,
      hint: "List the envelopes from the outermost in.",
    });
  }
  const listed = envelope ?? documents.find(isIt);
  if (listed) return listed;
  // Each list holds back only its own kind, so listing documents alone still lets any deployed envelope in.
  const mayBeDeployed = lenient || documents.length === 0 || envelopes.length === 0;
  const deployed = mayBeDeployed ? types.deployed(messageType, context) : undefined;
  const restriction = deployed?.bodyPath ? envelopes : documents;
  if (lenient || (deployed && restriction.length === 0)) return deployed;
  throw types.unknown(messageType, restriction.length > 0 ? [...envelopes, ...documents] : []);
}

async function recognises(
  message: Message,
  run: PipelineRun,
  accept: (messageType: string) => unknown,
): Promise<boolean> {
  try {
    accept(await rootTypeOf(message, run, "receive"));
    return true;
  } catch (error) {
    if (!isBadInput(error)) throw error;
    // XML with any other fault is ours, so that the fault gets reported.
    return !hasCode(error, "pipeline.unknown-type", "pipeline.wrong-format", "pipeline.empty-body");
  }
}

async function passingEmpty(message: Message, emit: Emit, disassemble: () => Pending): Promise<void> {
  const format = formatOf(await headOf(mainBody(message), sniffedBytes));
  await (format === "nothing" ? emit({ message }) : disassemble());
}
