import { unescape } from "node:querystring";
import { z } from "zod";
import { bodyOf, Context, mainBody, type Message } from "../../messages/index.ts";
import type { Outgoing, ReceiveServices } from "../adapter.ts";
import { field } from "../fields.ts";
import { answerOutcome, idHeader, refuse, refuseMethod, writeAnswer } from "./answers.ts";
import { bodyPart, contentTypeOf } from "./bodies.ts";
import type { HttpClient } from "./client.ts";
import { headerOf } from "./exchange.ts";
import { headerLines } from "./header-lines.ts";
import type { Arrival, Call, Protocol } from "./location.ts";
import { boundTo, clientSettings, contentTypeField, serverSettings } from "./settings.ts";

export const receiveSettings = z.strictObject(
  boundTo(
    {
      ...serverSettings.shape,
      methods: z
        .array(z.enum(["POST", "GET", "PUT"]))
        .min(1)
        .default(["POST", "GET"])
        .describe("The methods to take. The message of a GET is its decoded query."),
      responseContentType: contentTypeField("The type of replies. Unset, it is the reply's own, or else text/xml."),
      returnCorrelationHandle: field.flag("Answer a one-way request with its message id as the body.").default(false),
      loopBack: field.flag("Reply with the request itself, after the pipeline, and publish nothing.").default(false),
      keepHeaders: field.flag("Write the headers, without credentials, to HTTP.InboundHttpHeaders.").default(false),
    },
    {
      suspendFailedRequests: "SuspendFailedRequests",
      responseContentType: "ResponseContentType",
      returnCorrelationHandle: "ReturnCorrelationHandle",
      loopBack: "LoopBack",
    },
  ),
);

export const sendSettings = z.strictObject(
  boundTo(
    {
      ...clientSettings.shape,
      method: z.enum(["POST", "PUT", "PATCH"]).default("POST").describe("The method of each request."),
      contentType: contentTypeField("The type of requests. Unset, it is the message's own, or else text/xml."),
    },
    {
      timeout: "RequestTimeout",
      maxRedirects: "MaxRedirects",
      user: "Username",
      password: "Password",
      authentication: "AuthenticationScheme",
      proxy: "UseProxy, ProxyName, ProxyPort",
      contentType: "ContentType",
    },
  ),
);

/** A request's body, or the query of a GET, is the message. */
export function plainProtocol(settings: z.output<typeof receiveSettings>, services: ReceiveServices): Protocol {
  const { route, methods, keepHeaders, loopBack, responseContentType, replyTimeout } = settings;
  const open = ({ request, response, body }: Arrival): Call | undefined => {
    // A query that is part of the route is an address, not a message.
    const query = (): string => (route.includes("?") ? "" : (/\?(.*)/.exec(request.url!)?.[1] ?? ""));
    const content = request.method === "GET" ? bodyOf(unescape(query().replaceAll("+", " "))) : body;
    if (content.size === 0) {
      refuse(services, response, 400, "The message is empty. Send it as the body of a POST.");
      return undefined;
    }
    const context = new Context();
    if (keepHeaders) context.write("HTTP.InboundHttpHeaders", headerLines(request.rawHeaders));
    return {
      message: { context, parts: [bodyPart(content, request.headers["content-type"])] },
      loopBack,
      respond(reply, id) {
        const contentType = contentTypeOf(reply.parts[0], responseContentType);
        const answer = { status: 200, contentType, headers: [idHeader, id], body: mainBody(reply) };
        return writeAnswer(response, answer, replyTimeout);
      },
      conclude(outcome) {
        if (!settings.returnCorrelationHandle || services.twoWay || outcome.status === "refused")
          return answerOutcome(outcome, response, services, true);
        response.writeHead(202, { [idHeader]: outcome.messageId, "content-type": "text/plain" }).end(outcome.messageId);
      },
    };
  };
  return { intercept: (_, response) => refuseMethod(services, response, methods), open };
}

export function plainSender(
  { method, contentType }: z.output<typeof sendSettings>,
  client: HttpClient,
): (outgoing: Outgoing) => Promise<Message | undefined> {
  const wantsBody = (status: number): boolean => status < 300 && client.services.twoWay;
  return async (outgoing) => {
    const { message, spool } = outgoing;
    const headers = client.headersOf(outgoing, ["content-type", contentTypeOf(message.parts[0], contentType)]);
    const body = mainBody(message);
    const reply = await client.exchange({ method, path: client.path, headers, body, spool, wantsBody });
    if (reply.status >= 300) throw client.refusal(reply);
    if (!reply.body) return undefined;
    const context = new Context().write("HTTP.ResponseStatusCode", reply.status);
    return { context, parts: [bodyPart(reply.body, headerOf(reply, "content-type"))] };
  };
}
