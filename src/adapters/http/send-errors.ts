import { STATUS_CODES } from "node:http";
import { codeOf, describeError } from "../../base/index.ts";
import { SendFailure } from "../send-failure.ts";

const statusHints: Readonly<Record<number, string>> = {
  401: "Check the port's user and password, or its token.",
  403: "Check what the port's login or client certificate is allowed to do.",
  404: "Check the path in url.",
  405: "Check the port's method.",
  415: "Set contentType to a type that the service takes.",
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
export function statusFailure(address: string, status: number, retryAfterMs: number | undefined): SendFailure {
  const meaning = STATUS_CODES[status];
  const message = `${address} answered ${status}${meaning ? ` (${meaning})` : ""}.`;
  return new SendFailure("http.status", { message, hint: statusHints[status], retryAfterMs });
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
