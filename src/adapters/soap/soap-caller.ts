import { codeOf, describeError, isBadInput, WaybillError } from "../../base/index.ts";
import { Context, type Body, type Message } from "../../messages/index.ts";
import type { Outgoing } from "../adapter.ts";
import { bodyPart } from "../http/bodies.ts";
import type { HttpClient } from "../http/client.ts";
import { headerOf, type HttpReply } from "../http/exchange.ts";
import { refuseMessage, SendFailure } from "../send-failure.ts";
import { actionFor } from "../wcf/actions.ts";
import { addressingIn, addressingNamespaces, requestHeaders } from "./addressing.ts";
import { envelope, headersIn, openEnvelope, soapVersions, typeOf, versionOf, type QName } from "./envelopes.ts";
import { readFault, type Fault } from "./faults.ts";
import type { Operation } from "./operations.ts";
import { Payloads } from "./payloads.ts";
import { partOf } from "./placement.ts";
import { elementOf } from "./rewriting.ts";
import { securityHeader } from "./security.ts";
import type { SoapSendSettings } from "./settings.ts";
import { unwrap, wrap } from "./wrapping.ts";
import type { Reading } from "./xml-copies.ts";

interface Request {
  readonly operation: Operation | undefined;
  readonly headers: string[];
  readonly body: Body;
}

const longestReason = 300;
/** A fault comes with 500, or in SOAP 1.2 with 400 too. */
const wantsBody = (status: number): boolean => status < 300 || status === 400 || status === 500;

/** Calls a SOAP service for one port. */
export class SoapCaller {
  readonly #settings: SoapSendSettings;
  readonly #operations: readonly Operation[];
  readonly #client: HttpClient;
  readonly #payloads: Payloads;
  readonly #fixedHeaders: string;

  constructor(settings: SoapSendSettings, operations: readonly Operation[], client: HttpClient) {
    this.#settings = settings;
    this.#operations = operations;
    this.#client = client;
    this.#payloads = new Payloads(settings);
    this.#fixedHeaders = headersIn(settings.soapHeaders, "soapHeaders");
  }

  readonly send = async (outgoing: Outgoing): Promise<Message | undefined> => {
    const client = this.#client;
    const { spool } = outgoing;
    const reading = { limits: client.services.limits, spool: () => spool };
    const url = client.urlFor(outgoing.message.context);
    const path = url.pathname + url.search;
    const { operation, headers, body } = await this.#request(outgoing, url.origin + path, reading).catch(
      (error: unknown) =>
        refuseMessage(
          error,
          codeOf(error).startsWith("xml.") ? "A SOAP body is XML. Send other data through a template." : undefined,
        ),
    );
    const reply = await client.exchange({ method: "POST", path, headers, body, spool, wantsBody });
    return this.#read(reply, operation, reading);
  };

  async #request(outgoing: Outgoing, to: string, reading: Reading): Promise<Request> {
    const { message, deliveryId } = outgoing;
    const {
      soapVersion,
      addressing,
      usernameToken: form,
      user = "",
      password = "",
      timestamp,
      wrapped,
    } = this.#settings;
    const { services } = this.#client;
    const prepared = await this.#payloads.prepare(message, reading);
    const operation = this.#operationOf(message.context, prepared.root);
    const action = this.#actionOf(message.context, operation);
    const { element, parameters } = operation?.request ?? {};
    const content =
      wrapped && element ? await wrap(element, message.parts, parameters, reading.limits) : prepared.content;

    let headers = this.#fixedHeaders + this.#payloads.headersFor(message.context, prepared);
    if (addressing) headers = requestHeaders(addressingNamespaces[addressing], action, to, deliveryId) + headers;
    if (form) headers += securityHeader(services.clock.now(), timestamp, { user, password, form });
    const version = soapVersions[soapVersion];
    // An action is a URI, and in a header it may hold no quote, line break or character outside ASCII.
    const quoted = `"${action.replace(/[^ !#-[\]-~]+/g, encodeURIComponent)}"`;
    const own =
      soapVersion === "1.1"
        ? ["content-type", version.contentType, "soapaction", quoted]
        : ["content-type", version.contentType + (action && `; action=${quoted}`)];
    return { operation, headers: this.#client.headersOf(outgoing, own), body: envelope(version, headers, content) };
  }

  #operationOf(context: Context, root: QName | undefined): Operation | undefined {
    const operations = this.#operations;
    if (operations.length === 0) return undefined;
    const name = this.#settings.operation ?? context.text("BTS.Operation") ?? context.text("SOAP.MethodName");
    const found =
      operations.find((operation) => operation.name === name) ??
      operations.find(({ request: { element } }) => root && element && typeOf(element) === typeOf(root)) ??
      (operations.length === 1 ? operations[0] : undefined);
    if (found) return found;
    throw new WaybillError("wcf.unknown-operation", {
      message: `The service's WSDL has no operation for ${name ?? (root ? typeOf(root) : "this message")}.`,
      hint: `Set the port's operation, or BTS.Operation, to one of ${operations.map((each) => each.name).join(", ")}.`,
    });
  }

  /** The port's own action beats its WSDL's, and that beats one that the message came in with. */
  #actionOf(context: Context, operation: Operation | undefined): string {
    const hasOwn = (this.#settings.action ?? this.#settings.actions) !== undefined;
    return operation && !hasOwn ? operation.action : (actionFor(this.#settings, context) ?? "");
  }

  async #read(reply: HttpReply, operation: Operation | undefined, reading: Reading): Promise<Message | undefined> {
    const client = this.#client;
    const { twoWay, limits } = client.services;
    if (!reply.body) throw client.refusal(reply);
    const whole = bodyPart(reply.body, headerOf(reply, "content-type"));
    const opened = await openEnvelope(whole, reading).catch((error: unknown) => {
      throw isBadInput(error) ? this.#notSoap(reply, error) : error;
    });
    if (opened.root && !opened.version) throw this.#notSoap(reply, undefined);
    const fault = versionOf(opened.root, "Fault") && readFault(await elementOf({ body: opened.content }, limits));
    if (fault && !(twoWay && this.#settings.propagateFaults)) throw this.#failure(fault);
    if (!fault && reply.status >= 300) throw client.refusal(reply);
    if (!twoWay) return undefined;

    const addressing = addressingIn(opened.headers);
    const context = this.#payloads.contextOf(opened, addressing, addressing?.action);
    if (fault) context.write("WCF.FaultReason", fault.reason);
    if (this.#settings.wrapped && !fault)
      return { context, parts: await unwrap(opened.content, operation?.response?.parameters ?? [], limits) };
    // The service has acted, so a reply that the body path does not fit is kept whole, and is not asked for again.
    const part = await Promise.resolve(this.#payloads.take(whole, opened, reading)).catch(() => undefined);
    return { context, parts: [part ?? partOf(opened.content)] };
  }

  #notSoap(reply: HttpReply, error: WaybillError | undefined): SendFailure {
    if (reply.status >= 300) return this.#client.refusal(reply);
    const type = /^[\w.+/-]{1,80}/.exec(headerOf(reply, "content-type") ?? "")?.[0] ?? "a body";
    const why = error && !type.includes("html") ? ` ${describeError(error)}` : "";
    return new SendFailure("soap.not-soap", {
      message: `${this.#client.address} answered ${reply.status} with ${type} that is not a SOAP envelope.${why}`,
      hint: "Check that url is the service's own address, and not a login or error page.",
    });
  }

  #failure({ code, subcode, reason }: Fault): SendFailure {
    const { password, token } = this.#settings;
    // A service may repeat the credentials that it was given.
    const hidden = [password, token].reduce<string>(
      (text, secret) => (secret ? text.replaceAll(secret, "…") : text),
      reason,
    );
    const shown = `${subcode?.local ?? code}: ${hidden}`.replace(/\s+/g, " ").slice(0, longestReason);
    return new SendFailure("soap.fault", { message: `${this.#client.address} answered with a fault. ${shown}` });
  }
}
