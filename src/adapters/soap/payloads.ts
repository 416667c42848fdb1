import {
  bodyOf,
  Context,
  promoteOrWrite,
  propertyKey,
  splitPropertyKey,
  type Message,
  type Part,
} from "../../messages/index.ts";
import { isAddressing, type Addressing } from "./addressing.ts";
import { envelope, headersIn, openEnvelope, versionOf, type Opened } from "./envelopes.ts";
import { BodyPath, partOf, Template } from "./placement.ts";
import { isSecurity } from "./security.ts";
import type { PayloadSettings } from "./settings.ts";
import type { Reading } from "./xml-copies.ts";

/** Where BizTalk's SOAP adapter keeps each header, under the header's name. */
const headerProperties = "http://schemas.microsoft.com/BizTalk/2003/SOAPHeader";
const noContent = partOf(bodyOf(""));

/** Takes messages out of envelopes and prepares them for envelopes, in the same way for serving and for calling. */
export class Payloads {
  readonly #settings: PayloadSettings;
  readonly #path: BodyPath | undefined;
  readonly #template: Template | undefined;

  constructor(settings: PayloadSettings) {
    const { bodyPath, bodyEncoding, template } = settings;
    this.#settings = settings;
    this.#path = bodyPath === undefined ? undefined : new BodyPath(bodyPath, bodyEncoding);
    this.#template = template === undefined ? undefined : new Template(template);
  }

  /** The message in an envelope that came as `whole`. Undefined if the body path finds none. */
  take(whole: Part, opened: Opened, reading: Reading): Part | Promise<Part | undefined> {
    if (this.#path) return this.#path.find(opened.content, reading);
    if (!this.#settings.keepEnvelope) return partOf(opened.content);
    if (!opened.headers.some(isSecurity)) return whole;
    // A password must not be stored with the message.
    return partOf(envelope(opened.version!, headersOf(opened), opened.content));
  }

  contextOf(opened: Opened, addressing: Addressing | undefined, action: string | undefined, to?: string): Context {
    const context = new Context().promote("WCF.IsFault", versionOf(opened.root, "Fault") !== undefined);
    promoteOrWrite(context, "WCF.Action", action);
    promoteOrWrite(context, "WCF.To", addressing?.to ?? to);
    promoteOrWrite(context, "WCF.FromAddress", addressing?.from);
    promoteOrWrite(context, "WCF.ReplyToAddress", addressing?.replyTo);
    context.write("WCF.InboundHeaders", `<headers>${headersOf(opened)}</headers>`);
    if (!this.#settings.wrapped) return context;
    for (const { name, xml } of opened.headers.filter((header) => !isSecurity(header)))
      context.write(propertyKey(headerProperties, name.local), xml);
    return context;
  }

  /** A message's body part, checked to be XML, as the content of an envelope. One that is an envelope is opened. */
  async prepare({ parts: [part = noContent] }: Message, reading: Reading): Promise<Opened> {
    if (!this.#template) return openEnvelope(part, reading);
    return { version: undefined, headers: [], root: undefined, content: await this.#template.fill(part, reading) };
  }

  /** The headers that a message asks for in its context, and those that it holds if it is an envelope. */
  headersFor(context: Context, prepared: Opened): string {
    const held = prepared.headers.filter((header) => !isSecurity(header) && !isAddressing(header));
    let xml = held.map((header) => header.xml).join("");
    xml += headersIn(context.text("WCF.OutboundCustomHeaders"), "WCF.OutboundCustomHeaders");
    if (!this.#settings.wrapped) return xml;
    for (const [key, value] of context.written) {
      if (splitPropertyKey(key).namespace !== headerProperties) continue;
      xml += headersIn(`<headers>${String(value).replace(/^\s*<\?xml[^>]*>/, "")}</headers>`, key);
    }
    return xml + headersIn(context.text("SOAP.UnknownHeaders"), "SOAP.UnknownHeaders");
  }
}

function headersOf({ headers }: Opened): string {
  return headers.map((header) => (isSecurity(header) ? "" : header.xml)).join("");
}
