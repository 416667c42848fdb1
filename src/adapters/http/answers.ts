import type { OutgoingHttpHeaders, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { codeOf, describeError, isBadInput, WaybillError } from "../../base/index.ts";
import type { Body } from "../../messages/index.ts";
import type { AdapterServices } from "../adapter.ts";
import { answer } from "./listener.ts";
import type { Unanswered } from "./location.ts";

export const idHeader = "Waybill-Message-Id";
const statusByCode = new Map([
  ["limit.too-large", 413],
  ["party.dropped", 403],
]);

/** What a two-way caller hears when there is no reply. The reason stays inside, as it may name other systems. */
const withoutReply = {
  repeat: [409, "This Idempotency-Key was used before, by message"],
  failed: [500, "The request could not be processed. It is kept as message"],
  fault: [502, "The service behind this location failed on message"],
  timeout: [504, "No reply came in time for message"],
} as const;

/** What a caller is told of a request that did not succeed. */
export interface Explanation {
  readonly status: number;
  readonly text: string;
  readonly headers: Readonly<Record<string, string>>;
}

/** Undefined if the message is accepted. Without `showErrors`, why a request was refused goes to the log alone. */
export function explain(
  outcome: Unanswered,
  response: ServerResponse,
  services: AdapterServices,
  showErrors: boolean,
): Explanation | undefined {
  if (outcome.status !== "refused") {
    if (!services.twoWay || outcome.status === "published") return undefined;
    const [status, text] = withoutReply[outcome.status];
    return { status, text: `${text} ${outcome.messageId}.`, headers: { [idHeader]: outcome.messageId } };
  }
  const { error } = outcome;
  const code = codeOf(error);
  const withoutReason = "The request could not be processed, and was not stored.";
  if (!isBadInput(error)) {
    services.log.error({ code }, `A request failed and was not stored: ${describeError(error)}`);
    return { status: 500, text: withoutReason, headers: {} };
  }
  const status = statusByCode.get(code) ?? (code.startsWith("xml.") ? 400 : 422);
  logRefusal(services, response, status, describeError(error));
  return showErrors
    ? { status, text: describeError(error), headers: { "Waybill-Error": code } }
    : { status, text: withoutReason, headers: {} };
}

export function answerAccepted(response: ServerResponse, messageId: string): void {
  response.writeHead(202, [idHeader, messageId, "content-length", "0"]).end();
}

/** Answers with a status, and with a line of text if the request did not succeed. */
export function answerOutcome(
  outcome: Unanswered,
  response: ServerResponse,
  services: AdapterServices,
  showErrors: boolean,
): void {
  const explanation = explain(outcome, response, services, showErrors);
  if (explanation) answer(response, explanation.status, explanation.text, explanation.headers);
  else if ("messageId" in outcome) answerAccepted(response, outcome.messageId);
}

/** Nothing of a refused request is stored, so the log is the only place where an operator can learn of it. */
export function logRefusal(
  { name, log }: AdapterServices,
  response: ServerResponse,
  status: number,
  reason: string,
): void {
  const caller = response.req.socket.remoteAddress ?? "a caller that has left";
  const fields = { code: "http.refused", service: name, status, caller };
  log.warn(fields, `${name}: a request from ${caller} was refused with ${status}. ${reason}`);
}

export function refuse(
  services: AdapterServices,
  response: ServerResponse,
  status: number,
  reason: string,
  headers?: OutgoingHttpHeaders,
): void {
  logRefusal(services, response, status, reason);
  answer(response, status, reason, headers);
}

/** Refuses a request whose method is not among `methods`, and says whether it did. */
export function refuseMethod(services: AdapterServices, response: ServerResponse, methods: readonly string[]): boolean {
  if (methods.includes(response.req.method!)) return false;
  refuse(services, response, 405, `This location takes ${methods.join(" and ")}.`, { allow: methods.join(", ") });
  return true;
}

export interface Answer {
  readonly status: number;
  readonly statusText?: string | undefined;
  readonly contentType: string;
  /** Names and values by turns. */
  readonly headers: readonly string[];
  readonly body: Body;
}

/** Rejects if the caller leaves, or reads nothing for `stallMs`, before it has the whole answer. */
export function writeAnswer(
  response: ServerResponse,
  { status, statusText, contentType, headers, body }: Answer,
  stallMs: number,
): Promise<void> {
  if (response.destroyed) return Promise.reject(callerLeft());
  const all = [...headers, "x-content-type-options", "nosniff"];
  if (status !== 204) all.push("content-type", contentType, "content-length", String(body.size));
  response.writeHead(status, statusText, all);
  if (!body.bytes) return pipeline(body.chunks(), response.setTimeout(stallMs));
  return new Promise((resolve, reject) => {
    response.on("close", () => (response.writableFinished ? resolve() : reject(callerLeft()))).end(body.bytes);
    // Most answers are written at once, and need no timer.
    if (response.writableLength > 0) response.setTimeout(stallMs);
  });
}

function callerLeft(): WaybillError {
  return new WaybillError("http.caller-left", { message: "The caller left before the reply." });
}
