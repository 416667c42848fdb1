import { Context, mainBody, type Message } from "../../messages/index.ts";
import type { Outgoing } from "../adapter.ts";
import { bodyPart } from "../http/bodies.ts";
import type { HttpClient } from "../http/client.ts";
import { headerOf, type HttpReply, type HttpRequest } from "../http/exchange.ts";
import { headerLines } from "../http/header-lines.ts";
import { refuseMessage } from "../send-failure.ts";
import { forOperation } from "../wcf/actions.ts";
import { headersInContext, restContentType } from "./content-types.ts";
import { propertiesOf, type RestSendSettings } from "./settings.ts";
import { UrlTemplate } from "./url-templates.ts";

/** Calls a REST service for one port. */
export class RestCaller {
  readonly #settings: RestSendSettings;
  readonly #client: HttpClient;
  readonly #operations: ReadonlyMap<string, { readonly method: string; readonly template: UrlTemplate }>;
  readonly #propertyOf: (variable: string) => string;

  constructor(settings: RestSendSettings, client: HttpClient) {
    const { method = "POST", path = "", operations = [{ name: "", method, path }] } = settings;
    this.#settings = settings;
    this.#client = client;
    this.#operations = new Map(
      operations.map((each) => [each.name, { ...each, template: new UrlTemplate(each.path) }]),
    );
    this.#propertyOf = propertiesOf(settings.variables);
  }

  readonly send = async (outgoing: Outgoing): Promise<Message | undefined> => {
    const reply = await this.#client.exchange(this.#request(outgoing));
    if (!this.#isSuccess(reply.status)) throw this.#client.refusal(reply);
    return reply.body && { context: contextOf(reply), parts: [bodyPart(reply.body, headerOf(reply, "content-type"))] };
  };

  readonly #isSuccess = (status: number): boolean => status < 300 || this.#settings.acceptStatuses.includes(status);
  readonly #wantsBody = (status: number): boolean => this.#client.services.twoWay && this.#isSuccess(status);

  #request(outgoing: Outgoing): HttpRequest {
    const { message, spool } = outgoing;
    const { context } = message;
    const client = this.#client;
    const { method, template } = forOperation(this.#operations, context, "method and path");
    const body = this.#settings.withoutBody.includes(method) ? undefined : mainBody(message);
    // As in BizTalk, a static port takes headers from the context only if a component has asked for that.
    const added = context.flag("BTS.IsDynamicSend") ? headersInContext(context, "WCF.HttpHeaders") : undefined;
    const configured = added?.contentType ?? this.#settings.contentType;
    const type = body ? restContentType(message.parts[0], configured) : configured;
    const headers = client.headersOf(outgoing, type === undefined ? [] : ["content-type", type]);
    if (added) client.addHeaders(headers, added.others, "WCF.HttpHeaders");
    try {
      const path = template.expand(client.url, (name) => context.text(this.#propertyOf(name)));
      return { method, path, headers, body, spool, wantsBody: this.#wantsBody };
    } catch (error) {
      return refuseMessage(error);
    }
  }
}

function contextOf({ status, statusText, headers }: HttpReply): Context {
  const raw: string[] = [];
  for (const name in headers) raw.push(name, String(headers[name]));
  return new Context()
    .promote("WCF.InboundHttpStatusCode", status)
    .write("WCF.InboundHttpStatusDescription", statusText)
    .write("WCF.InboundHttpHeaders", headerLines(raw));
}
