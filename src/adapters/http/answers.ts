import type { OutgoingHttpHeaders, ServerResponse } from "node:http";
import { finished, pipeline } from "node:stream/promises";
import { codeOf, describeError, WaybillError } from "../../base/index.ts";
import { mainBody, type Message } from "../../messages/index.ts";
import type { AdapterServices, ReceiveServices, RequestOutcome } from "../adapter.ts";
import { contentTypeOf } from "./bodies.ts";
import { answer } from "./listener.ts";
import type { HttpReceiveSettings } from "./settings.ts";

const idHeader = "Waybill-Message-Id";

/** What a two-way caller hears when there is no reply. The reason stays inside, as it may name other systems. */
const withoutReply = {
  repeat: [409, "This Idempotency-Key was used before, by message"],
  failed: [500, "The request could not be processed. It is kept as message"],
  fault: [502, "The service behind this location failed on message"],
  timeout: [504, "No reply came in time for message"],
} as const;

export function answerOutcome(
  response: ServerResponse,
  outcome: RequestOutcome,
  { returnCorrelationHandle }: HttpReceiveSettings,
  services: ReceiveServices,
): void {
  if (outcome.status === "replied") return;
  if (outcome.status === "refused") return answerFailure(services, response, outcome.error);
  const { messageId } = outcome;
  if (services.twoWay && outcome.status !== "published") {
    const [status, text] = withoutReply[outcome.status];
    answer(response, status, `${text} ${messageId}.`, { [idHeader]: messageId });
  } else if (returnCorrelationHandle) {
    response.writeHead(202, { [idHeader]: messageId, "content-type": "text/plain" }).end(messageId);
  } else response.writeHead(202, [idHeader, messageId, "content-length", "0"]).end();
}

/** Nothing of a refused request is stored, so the log is the only place where an operator can learn of it. */
export function refuse(
  { name, log }: AdapterServices,
  response: ServerResponse,
  status: number,
  reason: string,
  headers?: OutgoingHttpHeaders,
): void {
  const caller = response.req.socket.remoteAddress ?? "a caller that has left";
  const fields = { code: "http.refused", service: name, status, caller };
  log.warn(fields, `${name}: a request from ${caller} was refused with ${status}. ${reason}`);
  answer(response, status, reason, headers);
}

function answerFailure(services: AdapterServices, response: ServerResponse, error: unknown): void {
  const code = codeOf(error);
  if (!(error instanceof WaybillError) || error.blame !== "input") {
    services.log.error({ code }, `A request failed and was not stored: ${describeError(error)}`);
    return answer(response, 500, "The request could not be processed, and was not stored.");
  }
  const status = code === "limit.too-large" ? 413 : code.startsWith("xml.") ? 400 : 422;
  refuse(services, response, status, describeError(error), { "Waybill-Error": code });
}

/** Rejects if the caller leaves, or reads nothing for `stallMs`, before it has the whole reply. */
export async function writeReply(
  response: ServerResponse,
  reply: Message,
  messageId: string,
  contentType: string | undefined,
  stallMs: number,
): Promise<void> {
  if (response.destroyed) throw new WaybillError("http.caller-left", { message: "The caller left before the reply." });
  const body = mainBody(reply);
  response.setTimeout(stallMs).writeHead(200, {
    [idHeader]: messageId,
    "content-type": contentTypeOf(reply.parts[0], contentType),
    "content-length": body.size,
    "x-content-type-options": "nosniff",
  });
  await (body.bytes ? finished(response.end(body.bytes)) : pipeline(body.chunks(), response));
}
