import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { unescape } from "node:querystring";
import { codeOf, describeError } from "../../base/index.ts";
import { bodyOf, Context, tooLarge, type Body, type Spool } from "../../messages/index.ts";
import type { HttpHandler, ReceiveServices, RequestOutcome, Submission } from "../adapter.ts";
import { answerOutcome, refuse, writeReply } from "./answers.ts";
import { bodyPart, IncomingBody } from "./bodies.ts";
import { gateFor, loadTls, type Gate } from "./credentials.ts";
import { answerBusy, HttpListener } from "./listener.ts";
import { isCredentialHeader } from "./secrets.ts";
import type { HttpReceiveSettings } from "./settings.ts";

const traceparentForm = /^(?!ff)[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/;
const longestKey = 255;

/** Serves one location until it stops, then waits for the requests that it took. */
export async function receiveHttp(settings: HttpReceiveSettings, services: ReceiveServices): Promise<void> {
  const { tls, route } = settings;
  const { signal, log } = services;
  const location = new HttpLocation(settings, services);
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

class HttpLocation {
  readonly #settings: HttpReceiveSettings;
  readonly #services: ReceiveServices;
  readonly #gate: Gate | undefined;
  #underWay = 0;
  #becameIdle: (() => void) | undefined;
  #lastOrdered: Promise<unknown> = Promise.resolve();

  constructor(settings: HttpReceiveSettings, services: ReceiveServices) {
    this.#settings = settings;
    this.#services = services;
    this.#gate = gateFor(settings);
  }

  /** Bodies that are still arriving are not waited for: they get 503 when they end. */
  async drain(): Promise<void> {
    if (this.#underWay > 0) await new Promise<void>((resolve) => (this.#becameIdle = resolve));
  }

  readonly handle: HttpHandler = (request, response) => {
    const user = this.#gate?.userOf(request);
    if (this.#turnsAway(request, response, user)) return;
    if (request.method !== "GET") return this.#read(request, response, user);
    // A query that is part of the route is an address, not a message.
    const query = this.#settings.route.includes("?") ? "" : (/\?(.*)/.exec(request.url!)?.[1] ?? "");
    void this.#take(request, response, user, bodyOf(unescape(query.replaceAll("+", " "))), undefined);
  };

  /** Answers a request that its headers alone rule out. */
  #turnsAway({ method, headers }: IncomingMessage, response: ServerResponse, user: string | undefined): boolean {
    const methods: readonly string[] = this.#settings.methods;
    const services = this.#services;
    const { httpBodyBytes } = services.limits;
    if (this.#gate && user === undefined) {
      const { challenges } = this.#gate;
      if (challenges.length === 0)
        refuse(services, response, 403, "This location needs a client certificate that it trusts.");
      else refuse(services, response, 401, "The credentials are missing or wrong.", { "www-authenticate": challenges });
    } else if (!methods.includes(method!)) {
      refuse(services, response, 405, `This location takes ${methods.join(" and ")}.`, { allow: methods.join(", ") });
    } else if (Number(headers["content-length"]) > httpBodyBytes) {
      refuse(services, response, 413, describeError(tooLarge("httpBodyBytes", httpBodyBytes)));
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
    const { limits } = this.#services;
    const limit = limits.bodyBytes < limits.httpBodyBytes ? "bodyBytes" : "httpBodyBytes";
    let spool: Spool | undefined;
    const body = new IncomingBody(request, () => (spool = this.#services.createSpool()));
    const abandon = (): void => {
      request.off("data", add).off("end", end);
      body.abandon();
      spool?.release();
    };
    const add = (chunk: Buffer): void => {
      body.add(chunk);
      if (body.size <= limits[limit]) return;
      abandon();
      refuse(this.#services, response, 413, describeError(tooLarge(limit, limits[limit])));
    };
    const end = (): void => void this.#take(request, response, user, body.end(), spool);
    request.on("data", add).on("end", end).on("error", abandon);
  }

  async #take(
    request: IncomingMessage,
    response: ServerResponse,
    user: string | undefined,
    arriving: Body | Promise<Body>,
    spool: Spool | undefined,
  ): Promise<void> {
    const services = this.#services;
    this.#underWay++;
    try {
      const body = arriving instanceof Promise ? await arriving : arriving;
      if (services.signal.aborted) return answerBusy(response, "This location has stopped taking input.");
      if (body.size === 0)
        return refuse(services, response, 400, "The message is empty. Send it as the body of a POST.");
      const submission = this.#submissionOf(request, user, body);
      const outcome = await (services.twoWay ? this.#request(submission, response) : this.#submit(submission));
      answerOutcome(response, outcome, this.#settings, services);
    } catch (error) {
      services.log.debug({ code: codeOf(error) }, `A request could not be stored: ${describeError(error)}`);
      answerBusy(response, "The message may not have been stored.");
    } finally {
      spool?.release();
      if (--this.#underWay === 0) this.#becameIdle?.();
    }
  }

  #submissionOf({ headers, rawHeaders }: IncomingMessage, user: string | undefined, body: Body): Submission {
    const { keepHeaders, rememberKeysFor, suspendFailedRequests } = this.#settings;
    const { traceparent, "idempotency-key": key } = headers as Record<string, string | undefined>;
    const context = new Context();
    if (user !== undefined) context.write("BTS.WindowsUser", user);
    if (keepHeaders) context.write("HTTP.InboundHttpHeaders", headerLines(rawHeaders));
    return {
      message: { context, parts: [bodyPart(body, headers["content-type"])] },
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

  #request(submission: Submission, response: ServerResponse): Promise<RequestOutcome> {
    const { replyTimeout, loopBack, responseContentType } = this.#settings;
    const callerLeft = new AbortController();
    if (response.destroyed) callerLeft.abort();
    response.on("close", () => response.writableFinished || callerLeft.abort());
    return this.#services.request(submission, {
      timeoutMs: replyTimeout,
      signal: callerLeft.signal,
      loopBack,
      respond: (reply, messageId) => writeReply(response, reply, messageId, responseContentType, replyTimeout),
    });
  }
}

function headerLines(raw: readonly string[]): string {
  return raw.map((name, at) => (at % 2 || isCredentialHeader(name) ? "" : `${name}: ${raw[at + 1]}\r\n`)).join("");
}
