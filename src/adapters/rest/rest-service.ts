import { STATUS_CODES, type IncomingMessage, type ServerResponse } from "node:http";
import { WaybillError } from "../../base/index.ts";
import { Context, longestPromotedValue, mainBody, type Message } from "../../messages/index.ts";
import type { ReceiveServices } from "../adapter.ts";
import { answerOutcome, idHeader, refuse, refuseMethod, writeAnswer } from "../http/answers.ts";
import { bodyPart } from "../http/bodies.ts";
import { addHeaders, badHeader, headerLines } from "../http/header-lines.ts";
import { addressOf, type Arrival, type Call, type Protocol } from "../http/location.ts";
import { headerValue } from "../http/settings.ts";
import { headersInContext, restContentType } from "./content-types.ts";
import { propertiesOf, type RestOperation, type RestReceiveSettings } from "./settings.ts";
import { UrlTemplate } from "./url-templates.ts";

interface Route extends RestOperation {
  readonly template: UrlTemplate;
}

const anyRequest: RestOperation = { name: "", method: "*", path: "*" };

/** Serves the operations of one location, under its route. */
export class RestService implements Protocol {
  readonly #settings: RestReceiveSettings;
  readonly #services: ReceiveServices;
  readonly #routes: readonly Route[];
  readonly #base: RegExp;
  readonly #propertyOf: (variable: string) => string;
  readonly #headers: readonly string[];

  constructor(settings: RestReceiveSettings, services: ReceiveServices) {
    const { route, operations = [anyRequest], variables, responseHeaders = {} } = settings;
    this.#settings = settings;
    this.#services = services;
    this.#routes = operations
      .map((operation) => ({ ...operation, template: new UrlTemplate(operation.path) }))
      .sort((a, b) => a.template.rank.localeCompare(b.template.rank));
    this.#base = new RegExp(`^(/[^/]*){${route.split("/").filter(Boolean).length}}`);
    this.#propertyOf = propertiesOf(variables);
    this.#headers = Object.entries(responseHeaders).flat();
  }

  /** The operation is matched once, when the body has come. */
  intercept(): boolean {
    return false;
  }

  open({ request, response, body }: Arrival): Call | undefined {
    const context = this.#contextOf(request, response);
    return (
      context && {
        message: { context, parts: [bodyPart(body, request.headers["content-type"])] },
        respond: (reply, messageId) => this.#respond(response, reply, messageId),
        conclude: (outcome) => answerOutcome(outcome, response, this.#services, this.#settings.showErrors),
      }
    );
  }

  /** Undefined if the request has been refused. */
  #contextOf(request: IncomingMessage, response: ServerResponse): Context | undefined {
    const [url, method] = [request.url!, request.method!];
    const cut = url.includes("?") ? url.indexOf("?") : url.length;
    const [path, query] = [url.slice(0, cut).replace(this.#base, ""), url.slice(cut)];
    const otherMethods = new Set<string>();
    for (const route of this.#routes) {
      const values = route.template.match(path, query);
      if (values && route.method !== method && route.method !== "*") otherMethods.add(route.method);
      else if (values) {
        const context = new Context().promote("WCF.InboundHttpMethod", method);
        context
          .write("WCF.To", addressOf(request) + query)
          .write("WCF.InboundHttpHeaders", headerLines(request.rawHeaders));
        if (route.name) context.promote("BTS.Operation", route.name);
        return this.#promote(values, context, response) ? context : undefined;
      }
    }
    if (otherMethods.size > 0) refuseMethod(this.#services, response, [...otherMethods]);
    else refuse(this.#services, response, 404, "No operation of this location has this path.");
    return undefined;
  }

  #promote(values: ReadonlyMap<string, string>, context: Context, response: ServerResponse): boolean {
    for (const [name, value] of values) {
      if (value.length > longestPromotedValue) {
        refuse(this.#services, response, 414, `{${name}} may have ${longestPromotedValue} characters.`);
        return false;
      }
      if (value.includes("\uFFFD")) {
        refuse(this.#services, response, 400, `{${name}} is not escaped as UTF-8.`);
        return false;
      }
      context.promote(this.#propertyOf(name), value);
    }
    return true;
  }

  async #respond(response: ServerResponse, reply: Message, messageId: string): Promise<void> {
    const { context } = reply;
    const asked = headersInContext(context, "WCF.OutboundHttpHeaders");
    const headers = [idHeader, messageId, ...this.#headers];
    addHeaders(headers, asked.others, "WCF.OutboundHttpHeaders");
    const statusText = context.text("WCF.OutboundHttpStatusDescription");
    if (!headerValue.test(statusText ?? "")) throw badHeader("WCF.OutboundHttpStatusDescription");
    const contentType = restContentType(reply.parts[0], asked.contentType ?? this.#settings.responseContentType);
    const answer = { status: statusOf(context), statusText, contentType, headers, body: mainBody(reply) };
    await writeAnswer(response, answer, this.#settings.replyTimeout);
  }
}

/** A number, or a name of .NET's HttpStatusCode. A reply straight from a REST send port keeps its service's status. */
function statusOf(context: Context): number {
  const written = context.text("WCF.OutboundHttpStatusCode")?.trim();
  if (!written) return Number(context.promoted.get("WCF.InboundHttpStatusCode") ?? 200);
  const isNamed = (text = ""): boolean => text.replace(/\W/g, "").toLowerCase() === written.toLowerCase();
  const status = Number(Object.keys(STATUS_CODES).find((code) => isNamed(STATUS_CODES[code])) ?? written);
  if (Number.isInteger(status) && status >= 200 && status <= 599) return status;
  throw new WaybillError("rest.bad-status", {
    message: "WCF.OutboundHttpStatusCode is not an HTTP status.",
    hint: "Write a number from 200 to 599, or a name such as NotFound.",
  });
}
