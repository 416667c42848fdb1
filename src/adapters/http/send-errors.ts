import { STATUS_CODES, type IncomingHttpHeaders } from "node:http";
import { codeOf, describeError, hourMs } from "../../base/index.ts";
import { SendFailure } from "../send-failure.ts";
import type { HttpReply } from "./exchange.ts";
import { shownUrl } from "./secrets.ts";

const longestRetryAfterMs = hourMs;

const statusHints: Readonly<Record<number, string>> = {
  401: "Check the port's user and password, or its token.",
  403: "Check what the port's login or client certificate is allowed to do.",
  404: "Check the path in url.",
  405: "Check the port's method.",
  415: "Set contentType, or for SOAP soapVersion, to what the service takes.",
};

const connectionHints: readonly (readonly [code: RegExp, hint: string])[] = [
  [/^ECONNREFUSED$/, "Check that the service is running, and the port in url."],
  [/^(ENOTFOUND|EAI_AGAIN)$/, "Check the host's name in url."],
  [
    /^ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)$/,
    "That port does not speak TLS. Try http://, or another port.",
  ],
  [/SELF_SIGNED|^UNABLE_TO_(VERIFY|GET_ISSUER)/, "Give the authority that signed its certificate as tls.caFile."],
  [/^ERR_SSL_.*CERTIFICATE_REQUIRED$/, "Give a client certificate as tls.certificateFile and tls.keyFile."],
];

/** The service's own words are left out, as they may repeat a credential or the message. */
export function refusalOf({ status, headers }: HttpReply, url: URL, address: string, now: number): SendFailure {
  if (status < 400) {
    const target = locationOf(headers, url.href);
    // A redirect often keeps the path, which may be hidden.
    const shown = target ? shownUrl(target.href, address !== shownUrl(url.href, false)) : "nowhere";
    return new SendFailure("http.redirect", {
      message: `${address} answered ${status}, a redirect to ${shown} that was not followed.`,
      hint: "Put the final address in url. Only 307 and 308 are followed, on the same server, up to maxRedirects.",
    });
  }
  const retryAfterMs = parseRetryAfter([headers["retry-after"]].flat()[0], now);
  const meaning = STATUS_CODES[status];
  const message = `${address} answered ${status}${meaning ? ` (${meaning})` : ""}.`;
  return new SendFailure("http.status", { message, hint: statusHints[status], retryAfterMs });
}

export function locationOf(headers: IncomingHttpHeaders, base: string): URL | undefined {
  const [location] = [headers.location].flat();
  return location && URL.canParse(location, base) ? new URL(location, base) : undefined;
}

/** Seconds or a date. It is capped, and stretched by up to a tenth so that retries do not all come at once. */
function parseRetryAfter(header: string | undefined, now: number): number | undefined {
  if (header === undefined) return undefined;
  const waitMs = /^\d+$/.test(header.trim()) ? Number(header) * 1000 : Date.parse(header) - now;
  return waitMs > 0 ? Math.round(Math.min(waitMs, longestRetryAfterMs) * (1 + Math.random() / 10)) : undefined;
}

export function connectionFailure(address: string, cause: Error): SendFailure {
  // OpenSSL's whole message is a line of its own source code.
  const reason = "library" in cause && "reason" in cause ? String(cause.reason) : describeError(cause);
  const hint = connectionHints.find(([code]) => code.test(codeOf(cause)))?.[1];
  return new SendFailure("http.failed", {
    message: `The exchange with ${address} failed (${reason}).`,
    hint: hint ?? "Check the address, the service and its certificate.",
    cause,
  });
}
