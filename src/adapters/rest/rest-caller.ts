import { Context, mainBody, type Message } from "../../messages/index.ts";
import type { Outgoing } from "../adapter.ts";
import { badAddress, settingsFromContext } from "../dynamic.ts";
import { bodyPart } from "../http/bodies.ts";
import type { HttpClient } from "../http/client.ts";
import { headerOf, type HttpReply, type HttpRequest } from "../http/exchange.ts";
import { headerLines } from "../http/header-lines.ts";
import { refuseMessage } from "../send-failure.ts";
import { forOperation } from "../wcf/actions.ts";
import { headersInContext, restContentType } from "./content-types.ts";
import { mappingOptions } from "./rest-bindings.ts";
import { propertiesOf, sendSettings, type RestSendSettings } from "./settings.ts";
import { UrlTemplate } from "./url-templates.ts";

type Mapping = Pick<RestSendSettings, "method" | "path" | "operations" | "variables">;

/** A mapping, ready for use. */
interface Calls {
  readonly operations: ReadonlyMap<string, { readonly method: string; readonly template: UrlTemplate }>;
  readonly propertyOf: (variable: string) => string;
}

const mappingProperties = ["WCF.HttpMethodAndUrl", "WCF.VariablePropertyMapping"];
const mappingSettings = sendSettings.pick({ method: true, operations: true, variables: true });

/** Calls a REST service for one port. */
export class RestCaller {
  readonly #settings: RestSendSettings;
  readonly #client: HttpClient;
  readonly #calls: Calls;

  constructor(settings: RestSendSettings, client: HttpClient) {
    this.#settings = settings;
    this.#client = client;
    this.#calls = callsOf(settings);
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
    // As in BizTalk, a static port is steered by the context only if a component has asked for that.
    const isSteered = context.flag("BTS.IsDynamicSend");
    const { operations, propertyOf } = isSteered ? callsOf(steered(this.#settings, context)) : this.#calls;
    const { method, template } = forOperation(operations, context, "method and path");
    const body = this.#settings.withoutBody.includes(method) ? undefined : mainBody(message);
    const added = isSteered ? headersInContext(context, "WCF.HttpHeaders") : undefined;
    const configured = added?.contentType ?? this.#settings.contentType;
    const type = body ? restContentType(message.parts[0], configured) : configured;
    const headers = client.headersOf(outgoing, type === undefined ? [] : ["content-type", type]);
    if (added) client.addHeaders(headers, added.others, "WCF.HttpHeaders");
    const url = client.urlFor(context);
    try {
      const path = template.expand(url, (name) => context.text(propertyOf(name)));
      return { method, path, headers, body, spool, wantsBody: this.#wantsBody };
    } catch (error) {
      return refuseMessage(error);
    }
  }
}

function callsOf({ method = "POST", path = "", operations = [{ name: "", method, path }], variables }: Mapping): Calls {
  return {
    operations: new Map(operations.map((each) => [each.name, { ...each, template: new UrlTemplate(each.path) }])),
    propertyOf: propertiesOf(variables),
  };
}

/** The port's mapping, with whatever the context gives in its place. */
function steered(own: Mapping, context: Context): Mapping {
  const { data, error } = mappingSettings.safeParse(settingsFromContext(context, mappingProperties, mappingOptions));
  if (error) throw badAddress(`WCF.HttpMethodAndUrl cannot be used. ${error.issues[0]!.message}`);
  const { method, operations } = (data.method ?? data.operations) ? data : own;
  return { method, path: own.path, operations, variables: { ...own.variables, ...data.variables } };
}

function contextOf({ status, statusText, headers }: HttpReply): Context {
  const raw: string[] = [];
  for (const name in headers) raw.push(name, String(headers[name]));
  return new Context()
    .promote("WCF.InboundHttpStatusCode", status)
    .write("WCF.InboundHttpStatusDescription", statusText)
    .write("WCF.InboundHttpHeaders", headerLines(raw));
}
