import { messageTypeOf, withBodyPart, type Context } from "../../messages/index.ts";
import { flatFileOf, writeFlatFile, type DocumentType } from "../../schemas/index.ts";
import { parseElement } from "../../xml/index.ts";
import { standardComponent } from "../component.ts";
import type { MessageTypes } from "../message-types.ts";
import { encoding, flag, schema } from "../settings.ts";
import { converter } from "../step.ts";
import { targetEncoding } from "../xml/assembler.ts";
import { blankInstance } from "../xml/blank.ts";
import { Rewriter } from "../xml/rewriter.ts";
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
    return converter(async (message, run) => {
      const { context } = message;
      const rewriter = new Rewriter(message, run);
      try {
        const type = types.require(await rewriter.open(), document ? [document] : [], context);
        const trailerType = types.namedBy(context, "XMLNORM.TrailerSpecName") ?? trailer;
        const sections = [
          headerFor(context, header, types),
          { type, xml: rewriter.root(type) },
          trailerType && blank(trailerType, context),
        ];
        const target = targetEncoding(context, charset ?? codePage ?? flatFileOf(type).encoding);
        const options = { limits: run.limits, charset: "utf-8", encoding: target, truncate };
        async function* file(): AsyncIterable<Buffer> {
          if (preserveBom) yield target.byteOrderMark;
          for (const section of sections)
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
