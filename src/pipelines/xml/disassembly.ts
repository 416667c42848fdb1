import { isBadInput } from "../../base/index.ts";
import { mainBody, tooLarge, type Body, type Context, type Message } from "../../messages/index.ts";
import type { DocumentType } from "../../schemas/index.ts";
import { utf8, XmlReader, type DtdProcessing } from "../../xml/index.ts";
import { between, sliceOf } from "../bodies.ts";
import { BodyBuilder } from "../body-builder.ts";
import type { Emit, PipelineRun } from "../pipeline.ts";
import { explainFormat } from "../sniff.ts";
import { untilDone, type Pending } from "../step.ts";
import type { Envelope } from "./envelope.ts";
import { promoteType, type FieldReader } from "./fields.ts";
import { asXml, feed } from "./reading.ts";
import { Splitter, type FoundDocument, type Identity, type SplitRules } from "./splitter.ts";

export interface DisassemblyRules extends SplitRules {
  readonly dtd: DtdProcessing;
  /** The encoding that a resumed document first came in. */
  readonly sourceCharset: string | undefined;
  /** Rejects if the document is not valid. */
  readonly validate: ((type: DocumentType, body: Body, run: PipelineRun) => Promise<void>) | undefined;
}

/** One input on its way through the XML disassembler. */
export class Disassembly {
  readonly #input: Message;
  readonly #rules: DisassemblyRules;
  readonly #run: PipelineRun;
  readonly #emit: Emit;
  readonly #reader: XmlReader;
  readonly #builder: BodyBuilder;
  readonly #splitter: Splitter;
  /** The end of the last document that came out of an envelope. */
  #delivered = 0;
  /** How much larger than the input the documents are so far. */
  #addedBytes: number;
  #stopped = false;
  #contexts: WeakMap<Envelope, Context> | undefined = undefined;
  #typed: { readonly identity: Identity; readonly context: Context } | undefined = undefined;
  /** By offset, the fields of the envelopes that have some after their body. */
  #lateFields: Map<number, FieldReader> | undefined = undefined;

  constructor(input: Message, rules: DisassemblyRules, run: PipelineRun, emit: Emit) {
    this.#input = input;
    this.#rules = rules;
    this.#run = run;
    this.#emit = emit;
    this.#addedBytes = -mainBody(input).size;
    this.#reader = this.#newReader();
    this.#builder = new BodyBuilder(run.spool);
    this.#splitter = new Splitter(this.#reader, rules, this.#builder);
  }

  start(): Pending {
    const body = mainBody(this.#input);
    if (!body.bytes) return this.#stream(body);
    this.#reader.finish(body.bytes);
    return untilDone(this.#work);
  }

  async #stream(body: Body): Promise<void> {
    try {
      for await (const _ of feed(this.#reader, body)) {
        await untilDone(this.#work);
        if (this.#stopped) return;
        await this.#builder.flush();
      }
    } finally {
      this.#builder.discard();
    }
  }

  readonly #work = (): Pending => {
    while (!this.#stopped) {
      let document: FoundDocument | undefined;
      try {
        document = this.#splitter.next();
      } catch (error) {
        return this.#stop(error);
      }
      if (!document) break;
      const pending = this.#deliver(document);
      if (pending) return pending;
    }
    return undefined;
  };

  #deliver(document: FoundDocument): Pending {
    const { envelope, start, end, identity } = document;
    if (!envelope) this.#stopped = true;
    else if (!this.#lateFields && lacksFields(envelope))
      return this.#findLateFields().then(() => this.#deliver(document));
    else this.#delivered = end;

    if (!envelope && !identity.type) {
      return this.#emit({ message: { context: this.#typedContext(envelope, identity), parts: this.#input.parts } });
    }
    const body = start >= 0 ? sliceOf(mainBody(this.#input), start, end) : this.#builder.finish();
    return body instanceof Promise
      ? body.then((spooled) => this.#finish(document, spooled))
      : this.#finish(document, body);
  }

  #finish({ envelope, fields, identity }: FoundDocument, body: Body): Pending {
    const { type, error } = identity;
    // Each document repeats its envelope's namespaces, so a small input could otherwise make any amount of output.
    const { bodyBytes } = this.#run.limits;
    if ((this.#addedBytes += body.size) > bodyBytes) throw tooLarge("bodyBytes", bodyBytes);
    const { recoverable, validate } = this.#rules;
    const context = envelope ? this.#typedContext(envelope, identity).clone() : this.#typedContext(envelope, identity);
    const message = asXml(this.#input, body, context);
    if (error) return this.#emit({ message, error });
    try {
      fields?.applyTo(context);
    } catch (error) {
      return this.#fail(message, error);
    }
    if (!validate || !type) return this.#emit({ message, recoverable });
    return validate(type, body, this.#run).then(
      () => this.#emit({ message, recoverable }),
      (error: unknown) => this.#fail(message, error),
    );
  }

  #fail(message: Message, error: unknown): Pending {
    if (!this.#rules.recoverable || !isBadInput(error)) throw error;
    return this.#emit({ message, error });
  }

  /** Neighbours in an envelope are mostly of one type, and then share one identity. */
  #typedContext(envelope: Envelope | undefined, identity: Identity): Context {
    if (this.#typed?.identity === identity) return this.#typed.context;
    const context = envelope ? this.#contextOf(envelope).clone() : this.#contextOf(undefined);
    if (!identity.error) promoteType(context, identity.messageType, identity.type);
    this.#typed = { identity, context };
    return context;
  }

  /** What every document in the envelope starts from. */
  #contextOf(envelope: Envelope | undefined): Context {
    if (!envelope)
      return this.#input.context.write(
        "XMLNORM.SourceCharset",
        this.#rules.sourceCharset ?? this.#reader.encoding.name,
      );
    let context = (this.#contexts ??= new WeakMap()).get(envelope);
    if (!context) {
      context = this.#contextOf(envelope.outer).clone();
      (this.#lateFields?.get(envelope.offset) ?? envelope.fields).applyTo(context);
      this.#contexts.set(envelope, context);
    }
    return context;
  }

  /** Reads the input once more, so that fields which follow an envelope's body reach its documents too. */
  async #findLateFields(): Promise<void> {
    const late = (this.#lateFields = new Map<number, FieldReader>());
    const closed = ({ fields, offset, wantedAtBody = 0 }: Envelope): void => {
      if (fields.wanted < wantedAtBody) late.set(offset, fields);
    };
    const reader = this.#newReader();
    const survey = new Splitter(reader, this.#rules, { closed });
    try {
      for await (const _ of feed(reader, mainBody(this.#input))) while (survey.next());
    } catch (error) {
      // The main pass meets the same fault, after the documents that come before it.
      if (!isBadInput(error)) throw error;
    }
  }

  /** Nothing can be read past ill-formed XML. In a recoverable interchange the unread rest fails as one piece. */
  async #stop(error: unknown): Promise<void> {
    this.#stopped = true;
    const body = mainBody(this.#input);
    if (!this.#splitter.sawRoot) throw await explainFormat(error, body, "XML", "receive");
    if (!this.#rules.recoverable || this.#delivered === 0 || !isBadInput(error)) throw error;
    const rest = await this.#run.spool.collect(between(this.#asUtf8(body), this.#delivered));
    await this.#emit({ message: asXml(this.#input, rest, this.#input.context), error });
  }

  async *#asUtf8(body: Body): AsyncIterable<Buffer> {
    const { encoding } = this.#reader;
    const decoder = encoding.decoder();
    for await (const chunk of body.chunks()) yield encoding === utf8 ? chunk : Buffer.from(decoder.write(chunk));
  }

  #newReader(): XmlReader {
    return new XmlReader({ limits: this.#run.limits, dtd: this.#rules.dtd, charset: this.#input.parts[0]?.charset });
  }
}

function lacksFields(envelope: Envelope | undefined): boolean {
  return envelope !== undefined && (envelope.fields.wanted > 0 || lacksFields(envelope.outer));
}
