import { z } from "zod";
import { field } from "../fields.ts";

const headerName = /^[\w!#$%&'*+.^`|~-]+$/;
const headerValue = /^[\t\x20-\x7e\x80-\xff]*$/;
const managedHeader = /^(host|connection|content-length|content-type|transfer-encoding|keep-alive|upgrade|expect)$/i;

export function isSendableHeader(name: string, value: string): boolean {
  return headerName.test(name) && !managedHeader.test(name) && headerValue.test(value);
}

const contentType = (description: string): z.ZodOptional<z.ZodString> =>
  field.text(description).regex(headerValue, "Write a content type on one line, such as text/xml.").optional();

const timeLimit = (description: string): z.ZodType<number, string | number> =>
  field.duration(description).refine((ms) => ms > 0, "Write a time above zero.");

const secretsByName = (description: string): z.ZodType<Record<string, string> | undefined> =>
  z
    .record(z.string().regex(/^[^:]+$/), field.secret("The secret."))
    .refine((entries) => Object.keys(entries).length > 0, "Name at least one caller, or leave the key out.")
    .describe(description)
    .optional();

const passphrase = field.secret("The key's passphrase.").optional();

export const receiveSettings = z.strictObject({
  route: field
    .text("The path to serve, in any letter case. With a query, only requests with that query match.")
    .regex(/^\/[^#]*$/, "A route starts with /, such as /orders.")
    .meta({ binding: "Address" }),
  methods: z
    .array(z.enum(["POST", "GET", "PUT"]))
    .min(1)
    .default(["POST", "GET"])
    .describe("The methods to take. The message of a GET is its decoded query."),
  replyTimeout: timeLimit("How long the caller of a two-way location waits before it gets 504.").prefault("1m"),
  responseContentType: contentType("The type of replies. Unset, it is the reply's own, or else text/xml.").meta({
    binding: "ResponseContentType",
  }),
  suspendFailedRequests: field
    .flag("Store a request that fails, rather than refuse it.")
    .default(false)
    .meta({ binding: "SuspendFailedRequests" }),
  returnCorrelationHandle: field
    .flag("Answer a one-way request with its message id as the body.")
    .default(false)
    .meta({ binding: "ReturnCorrelationHandle" }),
  loopBack: field
    .flag("Reply with the request itself, after the pipeline, and publish nothing.")
    .default(false)
    .meta({ binding: "LoopBack" }),
  keepHeaders: field.flag("Write the headers, without credentials, to HTTP.InboundHttpHeaders.").default(false),
  rememberKeysFor: timeLimit("How long a repeated Idempotency-Key is recognised.").prefault("7d"),
  users: secretsByName("Basic authentication: each user's password, by name."),
  tokens: secretsByName("Bearer authentication: each caller's token, by name."),
  tls: z
    .strictObject({
      port: field.integer("The port that this location alone listens on.", 1, 65_535),
      listen: field.text("The address to listen on.").default("127.0.0.1"),
      certificateFile: field.text("The server's certificate chain, as PEM."),
      keyFile: field.text("Its private key, as PEM."),
      passphrase,
      clientCaFile: field.text("Callers must show a certificate from one of these authorities.").optional(),
      clients: z.array(z.string()).min(1).optional().describe("The common names that may call. Unset, any may."),
    })
    .optional()
    .describe("Serves HTTPS on a port of the location's own, and not on the shared one."),
});

export const sendSettings = z.strictObject({
  url: field
    .text("Where to send.")
    .refine(
      (url) => /^https?:\/\//i.test(url) && URL.canParse(url),
      "Write a URL that starts with http:// or https://.",
    )
    .meta({ binding: "Address" }),
  method: z.enum(["POST", "PUT", "PATCH"]).default("POST").describe("The method of each request."),
  contentType: contentType("The type of requests. Unset, it is the message's own, or else text/xml.").meta({
    binding: "ContentType",
  }),
  headers: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String))
    .refine(
      (headers) => Object.entries(headers).every(([name, value]) => isSendableHeader(name, value)),
      "Write each header on one line, and leave out those that Waybill sets, such as Host and Content-Type.",
    )
    .optional()
    .meta({ description: "More headers for each request.", secret: true }),
  timeout: timeLimit("The limit for a whole exchange, from connecting to the reply's last byte.")
    .prefault("1m")
    .meta({ binding: "RequestTimeout" }),
  maxRedirects: field
    .integer("How many 307 and 308 redirects to follow, on the same server.", 0, 20)
    .default(5)
    .meta({ binding: "MaxRedirects" }),
  user: field.text("The user for basic authentication.").optional().meta({ binding: "Username" }),
  password: field.secret("That user's password.").optional().meta({ binding: "Password" }),
  token: field.secret("A bearer token.").regex(headerValue, "Write the token on one line.").optional(),
  tls: z
    .strictObject({
      caFile: field.text("The authorities to trust, as PEM, in place of the usual ones.").optional(),
      certificateFile: field.text("A client certificate, as PEM.").optional(),
      keyFile: field.text("Its private key, as PEM.").optional(),
      passphrase,
    })
    .optional()
    .describe("Certificates for an https URL. The server's is always checked."),
});

export type HttpReceiveSettings = z.output<typeof receiveSettings>;
export type HttpSendSettings = z.output<typeof sendSettings>;
