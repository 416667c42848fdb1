import { once, setMaxListeners } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { codeOf, describeError } from "../../base/index.ts";
import type { Body, Message, Spool } from "../../messages/index.ts";
import type { HttpHandler, ReceiveServices, RequestOutcome, Submission } from "../adapter.ts";
import { refuse } from "./answers.ts";
import { IncomingBody, sizeLimit, type SizeLimit } from "./bodies.ts";
import { gateFor, loadTls, type Gate } from "./credentials.ts";
import { answerBusy, HttpListener } from "./listener.ts";
import type { ServerSettings } from "./settings.ts";

const traceparentForm = /^(?!ff)[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/;
const longestKey = 255;

/** A request whose body has come. */
export interface Arrival {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly body: Body;
  /** For large bodies. It lasts until the request has been answered. */
  readonly spool: () => Spool;
}

/** A request as a protocol has understood it. */
export interface Call {
  readonly message: Message;
  /** The caller, if the message itself proves who that is. */
  readonly user?: string | undefined;
  readonly loopBack?: boolean;
  /** Its operation has no reply, though others at the location have. */
  readonly isOneWay?: boolean;
  respond(reply: Message, messageId: string): Promise<void>;
  /** Answers the caller where there is no reply. */
  conclude(outcome: Unanswered): void;
}

export type Unanswered = Exclude<RequestOutcome, { status: "replied" }>;

/** What tells plain HTTP, SOAP and REST apart. Logins, limits, pressure and receipts are the same for all. */
export interface Protocol {
  /** It checks `users` in each message, so HTTP asks for no password. */
  readonly checksUsers?: boolean;
  /** Answers a request that is not a message, such as one with another method, and says whether it did. */
  intercept(request: IncomingMessage, response: ServerResponse): boolean;
  /** Undefined if it has refused the request. */
  open(arrival: Arrival): Call | undefined | Promise<Call | undefined>;
}

export type ProtocolFor = (services: ReceiveServices) => Protocol;

/** The URL by which a caller reached a location, without its query. A proxy in front may have ended TLS. */
export function addressOf({ headers, socket, url = "" }: IncomingMessage): string {
  const isSecure = "encrypted" in socket || headers["x-forwarded-proto"] === "https";
  return `${isSecure ? "https" : "http"}://${headers.host ?? "localhost"}${url.split("?", 1)[0]}`;
}

/** Serves one location until it stops, then waits for the requests that it took. */
export async function serveLocation(
  route: string,
  settings: ServerSettings,
  protocol: Protocol,
  services: ReceiveServices,
): Promise<void> {
  const { tls } = settings;
  const { signal, log } = services;
  const location = new Location(settings, protocol, services);
  let listener: HttpListener | undefined;
  if (tls) {
    const files = await loadTls(tls, services.baseFolder);
    const secure = { ...files, requestCert: tls.clientCaFile !== undefined, rejectUnauthorized: false };
    listener = await HttpListener.open({ host: tls.listen, port: tls.port, log, tls: secure });
    listener.expectRoutes([route]);
    listener.serve(route, location.handle, signal);
  } else services.serve(route, location.handle);
  services.ready();
  if (!signal.aborted) await once(signal, "abort");
  await location.drain();
  await listener?.close();
}

class Location {
  readonly #settings: ServerSettings;
  readonly #protocol: Protocol;
  readonly #services: ReceiveServices;
  readonly #gate: Gate | undefined;
  readonly #limit: SizeLimit;
  readonly #closings = new WeakMap<Socket, AbortSignal>();
  #underWay = 0;
  #becameIdle: (() => void) | undefined;
  #lastOrdered: Promise<unknown> = Promise.resolve();

  constructor(settings: ServerSettings, protocol: Protocol, services: ReceiveServices) {
    this.#settings = settings;
    this.#protocol = protocol;
    this.#services = services;
    this.#gate = gateFor(protocol.checksUsers ? { ...settings, users: undefined } : settings);
    this.#limit = sizeLimit(services.limits, "maxRequestSize", settings.maxRequestSize);
  }

  /** Bodies that are still arriving are not waited for: they get 503 when they end. */
  async drain(): Promise<void> {
    if (this.#underWay > 0) await new Promise<void>((resolve) => (this.#becameIdle = resolve));
  }

  readonly handle: HttpHandler = (request, response) => {
    const user = this.#gate?.userOf(request);
    if (!this.#turnsAway(request, response, user)) this.#read(request, response, user);
  };

  /** Answers a request that its headers alone rule out. */
  #turnsAway(request: IncomingMessage, response: ServerResponse, user: string | undefined): boolean {
    const { headers } = request;
    const services = this.#services;
    if (this.#gate && user === undefined) {
      const { challenges } = this.#gate;
      if (challenges.length === 0)
        refuse(services, response, 403, "This location needs a client certificate that it trusts.");
      else refuse(services, response, 401, "The credentials are missing or wrong.", { "www-authenticate": challenges });
    } else if (this.#protocol.intercept(request, response)) {
      return true;
    } else if (Number(headers["content-length"]) > this.#limit.bytes) {
      refuse(services, response, 413, describeError(this.#limit.error()));
    } else if ((headers["content-encoding"] ?? "identity") !== "identity") {
      refuse(services, response, 415, "Send the body without a Content-Encoding.", { "accept-encoding": "identity" });
    } else if ((headers["idempotency-key"]?.length ?? 0) > longestKey) {
      refuse(services, response, 400, `An Idempotency-Key may have ${longestKey} characters.`);
    } else if (services.pressure() !== undefined) {
      answerBusy(response, "The server is taking no input for the moment.");
    } else return false;
    return true;
  }

  #read(request: IncomingMessage, response: ServerResponse, user: string | undefined): void {
    let made: Spool | undefined;
    const spool = (): Spool => (made ??= this.#services.createSpool());
    const release = (): void => made?.release();
    const body = new IncomingBody(request, spool);
    const abandon = (): void => {
      request.off("data", add).off("end", end);
      body.abandon();
      release();
    };
    const add = (chunk: Buffer): void => {
      body.add(chunk);
      if (body.size <= this.#limit.bytes) return;
      abandon();
      refuse(this.#services, response, 413, describeError(this.#limit.error()));
    };
    const end = (): void => void this.#take({ request, response, spool }, body.end(), user, release);
    request.on("data", add).on("end", end).on("error", abandon);
  }

  async #take(
    { request, response, spool }: Omit<Arrival, "body">,
    arriving: Body | Promise<Body>,
    user: string | undefined,
    release: () => void,
  ): Promise<void> {
    const services = this.#services;
    this.#underWay++;
    try {
      const body = arriving instanceof Promise ? await arriving : arriving;
      if (services.signal.aborted) return answerBusy(response, "This location has stopped taking input.");
      const opening = this.#protocol.open({ request, response, body, spool });
      const call = opening instanceof Promise ? await opening : opening;
      if (call === undefined) return;
      const submission = this.#submissionOf(request, call.user ?? user, call.message);
      const waits = services.twoWay && !call.isOneWay;
      const outcome = await (waits ? this.#request(submission, call, request) : this.#submit(submission));
      if (outcome.status !== "replied") call.conclude(outcome);
    } catch (error) {
      services.log.debug({ code: codeOf(error) }, `A request could not be stored: ${describeError(error)}`);
      answerBusy(response, "The message may not have been stored.");
    } finally {
      release();
      if (--this.#underWay === 0) this.#becameIdle?.();
    }
  }

  #submissionOf({ headers }: IncomingMessage, user: string | undefined, message: Message): Submission {
    const { rememberKeysFor, suspendFailedRequests } = this.#settings;
    const { traceparent, "idempotency-key": key } = headers as Record<string, string | undefined>;
    if (user !== undefined) message.context.write("BTS.WindowsUser", user);
    return {
      message,
      // One caller's key must not swallow another's message.
      receipt: key ? { key: `${user ?? ""}:${key}`, keepMs: rememberKeysFor } : undefined,
      onFailure: suspendFailedRequests ? "suspend" : "refuse",
      traceparent: traceparent !== undefined && traceparentForm.test(traceparent) ? traceparent : undefined,
    };
  }

  #submit(submission: Submission): Promise<RequestOutcome> {
    if (!this.#services.ordered) return this.#services.submit(submission);
    const submit = (): Promise<RequestOutcome> => this.#services.submit(submission);
    return (this.#lastOrdered = this.#lastOrdered.then(submit, submit));
  }

  /** Aborts when the caller has left. A signal is costly to make, so the requests of one connection share it. */
  #closingOf(socket: Socket): AbortSignal {
    if (socket.destroyed) return AbortSignal.abort();
    if (!this.#closings.has(socket)) {
      const closing = new AbortController();
      setMaxListeners(0, closing.signal);
      socket.once("close", () => closing.abort());
      this.#closings.set(socket, closing.signal);
    }
    return this.#closings.get(socket)!;
  }

  #request(submission: Submission, call: Call, { socket }: IncomingMessage): Promise<RequestOutcome> {
    return this.#services.request(submission, {
      timeoutMs: this.#settings.replyTimeout,
      signal: this.#closingOf(socket),
      loopBack: call.loopBack ?? false,
      respond: (reply, messageId) => call.respond(reply, messageId),
    });
  }
}
