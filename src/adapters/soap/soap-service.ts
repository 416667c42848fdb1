import type { IncomingMessage, ServerResponse } from "node:http";
import { describeError, isBadInput } from "../../base/index.ts";
import { bodyOf, readBody, type Body, type Message, type Part } from "../../messages/index.ts";
import type { ReceiveServices } from "../adapter.ts";
import { answerAccepted, explain, idHeader, logRefusal, refuse, refuseMethod, writeAnswer } from "../http/answers.ts";
import { bodyPart } from "../http/bodies.ts";
import { answer } from "../http/listener.ts";
import { addressOf, type Arrival, type Call, type Protocol, type Unanswered } from "../http/location.ts";
import { addressingIn, anonymousIn, faultActionIn, replyHeaders, type Addressing } from "./addressing.ts";
import {
  envelope,
  openEnvelope,
  soapVersions,
  typeOf,
  versionOf,
  type Opened,
  type QName,
  type SoapVersion,
} from "./envelopes.ts";
import { FaultError, faultXml, readFault, type Fault } from "./faults.ts";
import type { Operation } from "./operations.ts";
import { Payloads } from "./payloads.ts";
import { elementOf } from "./rewriting.ts";
import { SecurityCheck, securityHeader } from "./security.ts";
import type { SoapReceiveSettings } from "./settings.ts";
import { unwrap, wrap } from "./wrapping.ts";
import { withAddress, type Publication } from "./wsdl/publication.ts";
import type { Reading } from "./xml-copies.ts";

/** What is known of a request, as far as it has been read. Its answer is given in the same manner. */
interface Asked extends Reading {
  readonly response: ServerResponse;
  version: SoapVersion;
  addressing?: Addressing | undefined;
  hasTimestamp?: boolean;
  action?: string | undefined;
  root?: QName | undefined;
  operation?: Operation | undefined;
}

/** Serves SOAP at one location. */
export class SoapService implements Protocol {
  readonly checksUsers: boolean;
  readonly #settings: SoapReceiveSettings;
  readonly #publication: Publication | undefined;
  readonly #services: ReceiveServices;
  readonly #payloads: Payloads;
  readonly #security: SecurityCheck;

  constructor(settings: SoapReceiveSettings, publication: Publication | undefined, services: ReceiveServices) {
    this.checksUsers = settings.usernameToken;
    this.#settings = settings;
    this.#publication = publication;
    this.#services = services;
    this.#payloads = new Payloads(settings);
    this.#security = new SecurityCheck(settings.usernameToken ? (settings.users ?? {}) : undefined, services.clock);
  }

  intercept(request: IncomingMessage, response: ServerResponse): boolean {
    if (request.method === "GET") this.#describe(request, response);
    else if (/^\s*multipart\//i.test(request.headers["content-type"] ?? ""))
      refuse(this.#services, response, 415, "This service takes no MTOM or attachments. Send the envelope as text.");
    else return refuseMethod(this.#services, response, ["POST", "GET"]);
    return true;
  }

  async open(arrival: Arrival): Promise<Call | undefined> {
    const { request, response, spool } = arrival;
    const version = soapVersions[request.headers["content-type"]?.includes("soap+xml") ? "1.2" : "1.1"];
    const asked: Asked = { response, version, spool, limits: this.#services.limits };
    try {
      return await this.#read(arrival, asked);
    } catch (error) {
      const isCallers = isBadInput(error);
      if (!isCallers && !(error instanceof FaultError)) throw error;
      const fault =
        error instanceof FaultError ? error.fault : ({ code: "Sender", reason: describeError(error) } as const);
      logRefusal(this.#services, response, 500, fault.reason);
      this.#answerFault(asked, fault);
      return undefined;
    }
  }

  async #read({ request, body }: Arrival, asked: Asked): Promise<Call> {
    const whole = bodyPart(body, request.headers["content-type"]);
    const opened = await openEnvelope(whole, asked);
    if (!opened.version) throw notAnEnvelope(opened);
    asked.version = opened.version;
    asked.root = opened.root;
    const addressing = (asked.addressing = addressingIn(opened.headers));
    const { user, hasTimestamp } = this.#security.check(opened.headers);
    asked.hasTimestamp = hasTimestamp;
    asked.action = addressing?.action ?? actionOf(request);
    const operation = (asked.operation = this.#operationOf(asked));
    const isOneWay = !this.#services.twoWay || (operation !== undefined && !operation.response);
    if (!isOneWay) checkReplyAddress(addressing);

    const context = this.#payloads.contextOf(opened, addressing, asked.action, addressOf(request));
    if (operation) context.promote("BTS.Operation", operation.name);
    if (this.#settings.wrapped && opened.root) context.promote("SOAP.MethodName", opened.root.local);
    return {
      message: { context, parts: await this.#partsOf(whole, opened, asked) },
      user,
      isOneWay,
      respond: (reply, messageId) => this.#respond(asked, reply, messageId),
      conclude: (outcome) => this.#conclude(asked, outcome, isOneWay),
    };
  }

  /** A request that matches none is taken all the same, as BizTalk takes it, for subscriptions to decide on. */
  #operationOf({ action, root }: Asked): Operation | undefined {
    const operations = this.#publication?.operations ?? [];
    const byAction = operations.filter((operation) => operation.action === action);
    if (byAction.length === 1) return byAction[0];
    const candidates = byAction.length > 0 ? byAction : operations;
    const byRoot = candidates.filter(({ request }) => root && request.element?.local === root.local);
    return (
      byRoot.find(({ request }) => typeOf(request.element!) === typeOf(root!)) ??
      (this.#settings.wrapped ? byRoot[0] : undefined)
    );
  }

  async #partsOf(whole: Part, opened: Opened, asked: Asked): Promise<Part[]> {
    if (this.#settings.wrapped) return unwrap(opened.content, asked.operation?.request.parameters ?? [], asked.limits);
    const part = await this.#payloads.take(whole, opened, asked);
    if (part) return [part];
    throw new FaultError({ code: "Sender", reason: "The body lacks the content that this service takes." });
  }

  async #respond(asked: Asked, reply: Message, messageId: string): Promise<void> {
    const { context } = reply;
    const prepared = await this.#payloads.prepare(reply, asked);
    const headers = this.#payloads.headersFor(context, prepared);
    const fault = await faultIn(reply, prepared, asked);
    const content = fault ?? (this.#settings.wrapped ? await wrapReply(reply, asked) : prepared.content);
    await this.#write(asked, content, fault !== undefined, headers, [idHeader, messageId]);
  }

  #conclude(asked: Asked, outcome: Unanswered, isOneWay: boolean): void {
    if (isOneWay && outcome.status !== "refused") return answerAccepted(asked.response, outcome.messageId);
    const explanation = explain(outcome, asked.response, this.#services, this.#settings.showErrors);
    if (explanation) {
      const { status, text, headers } = explanation;
      const isCallers = status < 500 && status !== 422;
      this.#answerFault(asked, { code: isCallers ? "Sender" : "Receiver", reason: text }, headers);
    } else if ("messageId" in outcome) answerAccepted(asked.response, outcome.messageId);
  }

  #answerFault(asked: Asked, fault: Fault, httpHeaders: Readonly<Record<string, string>> = {}): void {
    const content = bodyOf(faultXml(asked.version, fault));
    // Nothing is kept for this answer, so a caller that has left is no loss.
    this.#write(asked, content, true, "", Object.entries(httpHeaders).flat()).catch(() => asked.response.destroy());
  }

  async #write(asked: Asked, content: Body, isFault: boolean, own: string, headers: string[]): Promise<void> {
    const { response, version, addressing, operation, action = "" } = asked;
    let standard = "";
    if (addressing) {
      const replyAction = operation?.replyAction ?? `${action}Response`;
      standard += replyHeaders(addressing, isFault ? faultActionIn(addressing.namespace) : replyAction);
    }
    if (asked.hasTimestamp) standard += securityHeader(this.#services.clock.now(), true);
    const body = envelope(version, standard + own, content);
    const { contentType } = version;
    await writeAnswer(
      response,
      { status: isFault ? 500 : 200, contentType, headers, body },
      this.#settings.replyTimeout,
    );
  }

  #describe(request: IncomingMessage, response: ServerResponse): void {
    const query = /\?(.*)/.exec(request.url!)?.[1]!.toLowerCase();
    const documents = this.#settings.publishWsdl ? this.#publication?.documents : undefined;
    const document = documents?.get(query === "singlewsdl" ? "wsdl" : (query ?? ""));
    if (document !== undefined)
      response
        .writeHead(200, { "content-type": "text/xml; charset=utf-8" })
        .end(withAddress(document, addressOf(request)));
    else if (query !== undefined) answer(response, 404, "This service publishes no such document.");
    else answer(response, 200, `This is a SOAP service.${documents ? " Add ?wsdl to its address for its WSDL." : ""}`);
  }
}

function notAnEnvelope({ root }: Opened): FaultError {
  if (root?.local === "Envelope")
    return new FaultError({
      code: "VersionMismatch",
      reason: "The envelope is not in the namespace of SOAP 1.1 or 1.2.",
    });
  return new FaultError({ code: "Sender", reason: `The request is ${root ? "not a SOAP envelope" : "empty"}.` });
}

function checkReplyAddress(addressing: Addressing | undefined): void {
  if (addressing?.replyTo === undefined || addressing.replyTo === anonymousIn(addressing.namespace)) return;
  throw new FaultError({
    code: "Sender",
    subcode: { namespace: addressing.namespace, local: "OnlyAnonymousAddressSupported" },
    reason: "This service replies only on the request's own connection.",
  });
}

function actionOf({ headers }: IncomingMessage): string | undefined {
  const inType = /;\s*action\s*=\s*(?:"([^"]*)"|([^;\s]+))/i.exec(headers["content-type"] ?? "");
  return inType ? (inType[1] ?? inType[2]) : headers["soapaction"]?.toString().replace(/^"(.*)"$/, "$1");
}

/** A reply as a fault of the caller's version, if it is a fault or the detail of one. */
async function faultIn({ context }: Message, { root, content }: Opened, asked: Asked): Promise<Body | undefined> {
  const version = versionOf(root, "Fault");
  if (version === asked.version) return content;
  if (version) return bodyOf(faultXml(asked.version, readFault(await elementOf({ body: content }, asked.limits))));
  const name = context.text("BTS.FaultName");
  // A send port's body path may have taken the detail out of its service's fault.
  if (name === undefined && context.promoted.get("WCF.IsFault") !== true) return undefined;
  const detail = (await readBody(content, asked.limits.treeBytes)).toString();
  const reason = name ?? context.text("WCF.FaultReason") ?? "The service failed.";
  return bodyOf(faultXml(asked.version, { code: "Receiver", reason, detail }));
}

/** A binding does not say which namespace the service had, so the reply takes that of the request. */
function wrapReply({ parts }: Message, { root, operation, limits }: Asked): Promise<Body> {
  const { namespace = "", local = "" } = root ?? {};
  const moved = (name: QName): QName =>
    name.namespace === operation?.request.element?.namespace ? { namespace, local: name.local } : name;
  const { element = { namespace, local: `${local}Response` }, parameters } = operation?.response ?? {};
  const own = parameters?.map((each) =>
    each.root === each.element ? each : { ...each, element: moved(each.element) },
  );
  return wrap(moved(element), parts, own, limits);
}
