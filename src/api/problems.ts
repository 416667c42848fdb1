import { describePlace, WaybillError } from "../base/index.ts";
import type { Problem } from "./client.ts";

const statuses: Readonly<Record<string, number>> = {
  "access.no-login": 401,
  "access.wrong-password": 401,
  "access.forbidden": 403,
  "access.cross-site": 403,
  "access.too-many-logins": 429,
};

/** What a caller is told of an error. Undefined for a fault of ours, whose text may hold anything. */
export function answerTo(error: unknown, bodyLimit: number): { status: number; problem: Problem } | undefined {
  if (error instanceof WaybillError) {
    const { code, message, hint } = error;
    const place = describePlace(error);
    return { status: statusOf(error), problem: { code, message: place ? `${place}: ${message}` : message, hint } };
  }
  // Fastify's own refusals: JSON that does not parse, or a request that is too large or of another type.
  const { statusCode = 500, message } = error as { statusCode?: number; message: string };
  if (statusCode === 413) {
    const tooLarge = `The request is larger than ${bodyLimit.toLocaleString("en-US")} bytes, the most that this operation takes.`;
    return { status: 413, problem: { code: "limit.too-large", message: tooLarge } };
  }
  return statusCode < 500 ? { status: statusCode, problem: { code: "api.bad-request", message } } : undefined;
}

function statusOf({ code, blame }: WaybillError): number {
  if (blame === "environment") return 503;
  return statuses[code] ?? (code.endsWith(".unknown") ? 404 : code.endsWith(".exists") ? 409 : 400);
}
