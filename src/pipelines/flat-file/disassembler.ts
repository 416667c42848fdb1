import { isBadInput, WaybillError, type Limits } from "../../base/index.ts";
import {
  bodyOf,
  mainBody,
  readBody,
  withBodyPart,
  type Body,
  type Context,
  type Message,
} from "../../messages/index.ts";
import {
  flatFileOf,
  probeFlatFile,
  readFlatFile,
  type DocumentType,
  type FlatLayouts,
  type FlatPiece,
} from "../../schemas/index.ts";
import { Token, XmlReader } from "../../xml/index.ts";
import { headOf } from "../bodies.ts";
import { BodyBuilder } from "../body-builder.ts";
import { badSettings, standardComponent } from "../component.ts";
import type { Emit, PipelineRun } from "../pipeline.ts";
import { flag, schema } from "../settings.ts";
import { sniffedBytes, wrongFormat } from "../sniff.ts";
import { type Pending } from "../step.ts";
import { FieldReader, fieldsOf, promotedBy, promoteType } from "../xml/fields.ts";
import { asXml } from "../xml/reading.ts";
import { requireValidatable, validateDocument } from "../xml/validator.ts";

export const preservedHeaderKey = "XMLNORM.FlatFileHeaderDocument";

interface Schemas {
  readonly document: DocumentType;
  readonly header: DocumentType | undefined;
  readonly trailer: DocumentType | undefined;
}

interface Rules extends Schemas {
  readonly preserveHeader: boolean;
  readonly validate: boolean;
  readonly recoverable: boolean;
}

export const flatFileDisassembler = standardComponent({
  name: "flatFileDisassembler",
  className: "Microsoft.BizTalk.Component.FFDasmComp",
  direction: "receive",
  isDisassembler: true,
  settings: {
    document: schema("DocumentSpecName"),
    header: schema("HeaderSpecName"),
    trailer: schema("TrailerSpecName"),
    preserveHeader: flag("PreserveHeader"),
    validate: flag("ValidateDocumentStructure"),
    recoverable: flag("RecoverableInterchangeProcessing"),
  },
  create(settings, workshop) {
    const { types } = workshop;
    // The designer insists on a schema, so pipelines whose ports choose one hold any schema at all.
    const document = settings.document?.schema?.kind === "flat-file" ? settings.document : undefined;
    if (!document) workshop.lacks(`${noSchema.message} ${noSchema.hint}`);
    const configured = [document, settings.header, settings.trailer].filter((type) => type !== undefined);
    for (const type of configured) flatFileOf(type);
    if (settings.validate) requireValidatable(configured);

    const schemasFor = (context: Context, alone: boolean): Schemas => {
      const chosen = types.namedBy(context, "XMLNORM.DocumentSpecName") ?? document;
      if (!chosen) throw badSettings(noSchema.message, noSchema.hint);
      if (alone) return { document: chosen, header: undefined, trailer: undefined };
      const header = types.namedBy(context, "XMLNORM.HeaderSpecName") ?? settings.header;
      return {
        document: chosen,
        header,
        trailer: types.namedBy(context, "XMLNORM.TrailerSpecName") ?? settings.trailer,
      };
    };
    return {
      promotes: promotedBy(configured.filter((type) => type !== settings.trailer)),
      isUserCode: settings.validate,
      run: (message, run, emit, alone) =>
        new FlatDisassembly(message, { ...settings, ...schemasFor(message.context, alone) }, run, emit).start(),
      async probe(message) {
        const head = await headOf(mainBody(message), sniffedBytes);
        return head.length > 0 && probeFlatFile(head, layoutsOf(schemasFor(message.context, false), message));
      },
    };
  },
});

const noSchema = {
  message: "The flat-file disassembler has no flat-file schema for its documents.",
  hint: 'Name one in DocumentSpecName ("document" in waybill.yaml).',
};

function layoutsOf({ document, header, trailer }: Schemas, message: Message): FlatLayouts {
  const charset = message.parts[0]?.charset;
  return {
    document: flatFileOf(document),
    header: header && flatFileOf(header),
    trailer: trailer && flatFileOf(trailer),
    charset,
  };
}

type Parsed = Exclude<FlatPiece, { role: "failed" }>;

/** One input on its way through the flat-file disassembler. */
class FlatDisassembly {
  readonly #input: Message;
  readonly #rules: Rules;
  readonly #run: PipelineRun;
  readonly #emit: Emit;
  readonly #builder: BodyBuilder;
  #picker: FieldPicker | undefined;

  constructor(input: Message, rules: Rules, run: PipelineRun, emit: Emit) {
    // The header's properties gather in this context, which is ours alone.
    this.#input = { context: input.context.clone(), parts: input.parts };
    this.#rules = rules;
    this.#run = run;
    this.#emit = emit;
    this.#builder = new BodyBuilder(run.spool);
  }

  async start(): Promise<void> {
    const body = mainBody(this.#input);
    if (body.size === 0) throw wrongFormat("a flat file", "nothing", "receive");
    const { recoverable } = this.#rules;
    const options = { ...layoutsOf(this.#rules, this.#input), split: true, recoverable, limits: this.#run.limits };
    try {
      for await (const pieces of readFlatFile(body.chunks(), options)) {
        if (pieces[0]) this.#input.context.write("XMLNORM.SourceCharset", pieces[0].encoding.name);
        for (const piece of pieces) {
          const pending = piece.role === "failed" ? this.#fail(piece.bytes, piece, piece.error) : this.#take(piece);
          if (pending) await pending;
        }
      }
    } finally {
      this.#builder.discard();
    }
  }

  #take(piece: Parsed): Pending {
    const type = this.#rules[piece.role]!;
    if (piece.role !== "trailer" && fieldsOf(type).length > 0)
      (this.#picker ??= new FieldPicker(type, this.#run.limits)).read(piece);
    this.#builder.add(piece.xml);
    if (!piece.last) return this.#builder.flush();
    const body = this.#builder.finish();
    if (piece.role === "document" && !this.#rules.validate && !(body instanceof Promise))
      return this.#deliver(piece, body);
    return this.#complete(piece, type, body);
  }

  async #complete(piece: Parsed, type: DocumentType, pendingBody: Body | Promise<Body>): Promise<void> {
    const body = await pendingBody;
    try {
      if (this.#rules.validate) await validateDocument(type, body, this.#run);
    } catch (error) {
      return this.#reject(piece, error);
    }
    if (piece.role === "document") return this.#deliver(piece, body);
    const { context } = this.#input;
    this.#takeFields(context);
    if (piece.role === "header" && this.#rules.preserveHeader) {
      context.write(preservedHeaderKey, (await readBody(body, this.#run.limits.treeBytes)).toString());
    }
  }

  #deliver(piece: Parsed, body: Body): Pending {
    const { document, recoverable } = this.#rules;
    const context = this.#input.context.clone();
    try {
      promoteType(context, document.messageType, document);
      this.#takeFields(context);
    } catch (error) {
      return this.#reject(piece, error);
    }
    return this.#emit({ message: asXml(this.#input, body, context), recoverable });
  }

  #takeFields(context: Context): void {
    this.#picker?.fields.applyTo(context);
    this.#picker = undefined;
  }

  /** For a record that was read, and then found wanting. */
  #reject(piece: Parsed, cause: unknown): Pending {
    if (!isBadInput(cause)) throw cause;
    // The lines of the record's XML mean nothing to someone who has only the flat file.
    const { code, message, hint, symbol } = cause;
    const error = new WaybillError(code, { message, hint, symbol, cause, line: piece.line });
    if (piece.role !== "document" || !piece.source) throw error;
    return this.#fail(piece.source(), piece, error);
  }

  #fail(bytes: Buffer, { encoding }: FlatPiece, error: unknown): Pending {
    this.#builder.discard();
    this.#picker = undefined;
    return this.#emit({ message: withBodyPart(this.#input, { body: bodyOf(bytes), charset: encoding.name }), error });
  }
}

/** Reads a record's XML only as far as its last promoted field. */
class FieldPicker {
  readonly fields: FieldReader;
  readonly #reader: XmlReader;

  constructor(type: DocumentType, limits: Limits) {
    this.fields = new FieldReader(fieldsOf(type), 1);
    this.#reader = new XmlReader({ limits, charset: "utf-8" });
  }

  read({ xml, last }: Parsed): void {
    const { fields } = this;
    if (fields.wanted === 0) return;
    const reader = last ? this.#reader.finish(xml) : this.#reader.write(xml);
    while (fields.wanted > 0 && reader.next() > Token.EndOfDocument) fields.take(reader, reader.token);
  }
}
