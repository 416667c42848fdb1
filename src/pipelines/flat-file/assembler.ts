import { messageTypeOf, withBodyPart, type Context } from "../../messages/index.ts";
import { flatFileOf, writeFlatFile, type DocumentType } from "../../schemas/index.ts";
import { parseElement } from "../../xml/index.ts";
import { standardComponent } from "../component.ts";
import type { MessageTypes } from "../message-types.ts";
import { encoding, flag, schema } from "../settings.ts";
import { assembler } from "../step.ts";
import { targetEncoding } from "../xml/assembler.ts";
import { blankInstance } from "../xml/blank.ts";
import { eachOpened, Rewriter } from "../xml/rewriter.ts";
import { preservedHeaderKey } from "./disassembler.ts";

/** A header, document or trailer. */
interface Section {
  readonly type: DocumentType;
  readonly xml: AsyncIterable<Buffer> | Iterable<Buffer>;
}

export const flatFileAssembler = standardComponent({
  name: "flatFileAssembler",
  className: "Microsoft.BizTalk.Component.FFAsmComp",
  direction: "send",
  settings: {
    document: schema("DocumentSpecName"),
    header: schema("HeaderSpecName"),
    trailer: schema("TrailerSpecName"),
    charset: encoding("TargetCharset"),
    codePage: encoding("TargetCodePage"),
    preserveBom: flag("PreserveBom"),
    truncate: flag(undefined),
  },
  create({ document, header, trailer, charset, codePage, preserveBom, truncate }, { types }) {
    for (const type of [document, header, trailer]) if (type) flatFileOf(type);
    return assembler(async (message, run, others) => {
      const { context } = message;
      const rewriter = new Rewriter(message, run);
      try {
        const typeOf = (messageType: string): DocumentType =>
          types.require(messageType, document ? [document] : [], context);
        const type = typeOf(await rewriter.open());
        const trailerType = types.namedBy(context, "XMLNORM.TrailerSpecName") ?? trailer;
        async function* sections(): AsyncIterable<Section | undefined> {
          yield headerFor(context, header, types);
          yield { type, xml: rewriter.root(type) };
          for await (const next of eachOpened(others, run))
            yield { type: typeOf(next.messageType), xml: next.rewriter.root(typeOf(next.messageType)) };
          yield trailerType && blank(trailerType, context);
        }
        const target = targetEncoding(context, charset ?? codePage ?? flatFileOf(type).encoding);
        const options = { limits: run.limits, charset: "utf-8", encoding: target, truncate };
        async function* file(): AsyncIterable<Buffer> {
          if (preserveBom) yield target.byteOrderMark;
          for await (const section of sections())
            if (section) yield* writeFlatFile(flatFileOf(section.type), section.xml, options);
        }
        // The whole file is made before any of it is sent, so a fault in a late record leaves no half behind.
        return withBodyPart(message, {
          body: await run.spool.collect(file()),
          contentType: "text/plain",
          charset: target.name,
        });
      } finally {
        await rewriter.close();
      }
    });
  },
});

/** A header that the disassembler preserved is written back, unless another schema is asked for. */
function headerFor(context: Context, configured: DocumentType | undefined, types: MessageTypes): Section | undefined {
  const asked = types.namedBy(context, "XMLNORM.HeaderSpecName") ?? configured;
  const preserved = context.text(preservedHeaderKey);
  if (preserved) {
    const { namespace, local } = parseElement(preserved, { dtd: "prohibit" });
    const messageType = messageTypeOf(namespace, local);
    const type = asked ?? types.require(messageType, [], context);
    if (type.messageType === messageType) return { type, xml: [Buffer.from(preserved)] };
  }
  return asked && blank(asked, context);
}

function blank(type: DocumentType, context: Context): Section {
  return { type, xml: blankInstance(type, context).map((half) => Buffer.from(half)) };
}
