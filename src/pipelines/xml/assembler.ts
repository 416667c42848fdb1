import { hasCode, WaybillError } from "../../base/index.ts";
import { withBodyPart, type Context, type Message } from "../../messages/index.ts";
import { locate, type DocumentType } from "../../schemas/index.ts";
import { characterReference, findEncoding, parseElement, utf8, type TextEncoding } from "../../xml/index.ts";
import { encoderTo } from "../bodies.ts";
import type { PipelineRun } from "../pipeline.ts";
import { badSettings, standardComponent } from "../component.ts";
import { choice, encoding, flag, schemas, text } from "../settings.ts";
import { assembler } from "../step.ts";
import { blankInstance } from "./blank.ts";
import { allowUnrecognizedKey, requireEnvelopes } from "./disassembler.ts";
import { eachOpened, Rewriter } from "./rewriter.ts";

const instructionModes = ["append", "createNew", "ignore"] as const;

interface Instructions {
  readonly mode: (typeof instructionModes)[number];
  readonly text: string;
}

export const xmlAssembler = standardComponent({
  name: "xmlAssembler",
  className: "Microsoft.BizTalk.Component.XmlAsmComp",
  direction: "send",
  settings: {
    documents: schemas("DocumentSpecNames"),
    envelopes: schemas("EnvelopeDocSpecNames"),
    allowUnrecognized: flag(undefined),
    addDeclaration: flag("AddXmlDeclaration", true),
    preserveBom: flag("PreserveBom", true),
    charset: encoding("TargetCharset"),
    codePage: encoding("TargetCodePage"),
    instructions: text("XmlAsmProcessingInstructions"),
    instructionMode: choice("ProcessingInstructionsOptions", instructionModes, "append"),
    instructionScope: choice("ProcessingInstructionsScope", ["document", "envelope"], "document"),
  },
  create(settings, { types }) {
    const { documents, addDeclaration, preserveBom, instructionScope } = settings;
    requireEnvelopes(settings.envelopes);
    const listedEnvelopes = settings.envelopes.filter(({ bodyPath }) => bodyPath).map(withBodyElement);
    const configured = { mode: settings.instructionMode, text: checkedInstructions(settings.instructions ?? "") };

    async function* assemble(
      { context }: Message,
      rewriter: Rewriter,
      type: DocumentType,
      target: TextEncoding,
      others: readonly Message[],
      run: PipelineRun,
    ): AsyncIterable<Buffer> {
      const named = types.namedBy(context, "XMLNORM.EnvelopeSpecName");
      const envelopes = (named ? [withBodyElement(named)] : listedEnvelopes).map((one) => blankInstance(one, context));
      if (others.length > 0 && envelopes.length === 0)
        throw badSettings(
          "Several XML documents need an envelope to make one message.",
          "Name its schema in the assembler.",
        );
      const { mode, text } = instructionsIn(context) ?? configured;
      const kept = rewriter.prolog.filter(({ isInstruction }) => !isInstruction || mode === "append");
      const added = mode === "ignore" ? "" : text;
      const onEnvelope = instructionScope === "envelope" && envelopes.length > 0;
      const declared = context.read(declarationKey) === undefined ? addDeclaration : context.flag(declarationKey);

      if (preserveBom) yield target.byteOrderMark;
      if (declared) yield target.encode(`<?xml version="1.0" encoding="${target.name}"?>`);
      if (onEnvelope) yield target.encode(added);
      for (const [before] of envelopes) yield target.encode(before, characterReference);
      yield target.encode(kept.map(({ text }) => text).join("") + (onEnvelope ? "" : added));
      const encode = encoderTo(target, characterReference);
      const narrow = target.byteOrderMark.length > 0 ? undefined : target;
      for await (const piece of rewriter.root(type, narrow)) yield encode(piece);
      for await (const { rewriter: next, messageType } of eachOpened(others, run))
        for await (const piece of next.root(types.require(messageType, documents, context), narrow))
          yield encode(piece);
      for (const [, after] of envelopes.toReversed()) yield target.encode(after, characterReference);
    }

    return assembler(async (message, run, others) => {
      const { context } = message;
      const lenient = settings.allowUnrecognized || context.flag(allowUnrecognizedKey);
      const rewriter = new Rewriter(message, run);
      try {
        const messageType = await rewriter.open();
        const listed = lenient && !documents.some((one) => one.messageType === messageType) ? [] : documents;
        const type = types.require(messageType, listed, context);
        const target = targetEncoding(context, settings.charset ?? settings.codePage);
        const body = await run.spool.collect(assemble(message, rewriter, type, target, others, run));
        return withBodyPart(message, { body, contentType: "text/xml", charset: target.name });
      } catch (error) {
        if (
          lenient &&
          others.length === 0 &&
          hasCode(error, "pipeline.unknown-type", "pipeline.wrong-format", "pipeline.empty-body")
        )
          return message;
        throw error;
      } finally {
        await rewriter.close();
      }
    });
  },
});

const declarationKey = "XMLNORM.AddXMLDeclaration";

/** The message's own choice, else the configured one, else the encoding that the message came in. */
export function targetEncoding(context: Context, configured: TextEncoding | undefined): TextEncoding {
  const named = (key: string): TextEncoding | undefined => {
    const label = context.text(key);
    return label ? findEncoding(label) : undefined;
  };
  return named("XMLNORM.TargetCharset") ?? configured ?? named("XMLNORM.SourceCharset") ?? utf8;
}

function withBodyElement(envelope: DocumentType): DocumentType {
  const { root, bodyPath, messageType } = envelope;
  if (root && bodyPath && locate(root, bodyPath)) return envelope;
  const message = `The schema of the envelope ${messageType} has no element at its body path.`;
  throw badSettings(message, "Correct its body_xpath.");
}

function instructionsIn(context: Context): Instructions | undefined {
  const mode = instructionModes[Number(context.read("XMLNORM.ProcessingInstructionOption"))];
  return mode && { mode, text: checkedInstructions(context.text("XMLNORM.ProcessingInstruction") ?? "") };
}

/** The text goes into the output as it is, so it must be instructions and nothing else. */
function checkedInstructions(text: string): string {
  try {
    if (text.replace(/<\?(?!xml\s).*?\?>/gs, "").trim() === "" && parseElement(`${text}<a/>`)) return text.trim();
  } catch (error) {
    if (!(error instanceof WaybillError)) throw error;
  }
  throw badSettings("The processing instructions are not well-formed.", "Write each one as <?name data?>.");
}
