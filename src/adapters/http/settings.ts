import { z } from "zod";
import { describeError } from "../../base/index.ts";
import { field } from "../fields.ts";

const headerName = /^[\w!#$%&'*+.^`|~-]+$/;
export const headerValue = /^[\t\x20-\x7e\x80-\xff]*$/;
const managedHeader = /^(host|connection|content-length|content-type|transfer-encoding|keep-alive|upgrade|expect)$/i;

export function isSendableHeader(name: string, value: string): boolean {
  return headerName.test(name) && !managedHeader.test(name) && headerValue.test(value);
}

export const contentTypeField = (description: string): z.ZodOptional<z.ZodString> =>
  field.text(description).regex(headerValue, "Write a content type on one line, such as text/xml.").optional();

export const headersField = (description: string): z.ZodOptional<z.ZodType<Record<string, string>>> =>
  z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String))
    .refine(
      (headers) => Object.entries(headers).every(([name, value]) => isSendableHeader(name, value)),
      "Write each header on one line, and leave out those that Waybill sets, such as Host and Content-Type.",
    )
    .optional()
    .meta({ description, secret: true });

const urlField = (description: string): z.ZodString =>
  field
    .text(description)
    .refine(
      (url) => /^https?:\/\//i.test(url) && URL.canParse(url),
      "Write a URL that starts with http:// or https://.",
    );

const timeLimit = (description: string): z.ZodType<number, string | number> =>
  field.duration(description).refine((ms) => ms > 0, "Write a time above zero.");

const secretsByName = (description: string): z.ZodOptional<z.ZodType<Record<string, string>>> =>
  z
    .record(z.string().regex(/^[^:]+$/), field.secret("The secret."))
    .refine((entries) => Object.keys(entries).length > 0, "Name at least one caller, or leave the key out.")
    .describe(description)
    .optional();

const passphrase = field.secret("The key's passphrase.").optional();

/** What every location that is served over HTTP has. */
export const serverSettings = z.strictObject({
  route: field
    .text("The path to serve, in any letter case. With a query, only requests with that query match.")
    .regex(/^\/[^#]*$/, "A route starts with /, such as /orders.")
    .meta({ binding: "Address" }),
  replyTimeout: timeLimit("How long the caller of a two-way location waits for its reply.").prefault("1m"),
  maxRequestSize: field.size("The largest request, where that is below `limits.httpBodyBytes`.").optional(),
  suspendFailedRequests: field.flag("Store a request that fails, rather than refuse it.").default(false),
  rememberKeysFor: timeLimit("How long a repeated Idempotency-Key is recognised.").prefault("7d"),
  users: secretsByName("Basic authentication: each user's password, by name."),
  tokens: secretsByName("Bearer authentication: each caller's token, by name."),
  requireClientCertificate: field.flag("Refuse to run unless `tls.clientCaFile` is set.").default(false),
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

/** What every port that sends over HTTP has. */
export const clientSettings = z.strictObject({
  url: urlField("Where to send.").meta({ binding: "Address" }),
  headers: headersField("More HTTP headers for each request."),
  timeout: timeLimit("The limit for a whole exchange, from connecting to the reply's last byte.").prefault("1m"),
  maxRedirects: field.integer("How many 307 and 308 redirects to follow, on the same server.", 0, 20).default(5),
  maxReplySize: field.size("The largest reply, where that is below `limits.httpBodyBytes`.").optional(),
  user: field.text("The user to sign in as.").optional(),
  password: field.secret("That user's password.").optional(),
  authentication: z.enum(["basic", "digest"]).default("basic").describe("How `user` and `password` are sent."),
  token: field.secret("A bearer token.").regex(headerValue, "Write the token on one line.").optional(),
  oauth: z
    .strictObject({
      tokenUrl: urlField("The authorization server's token endpoint."),
      clientId: field.text("The client's id."),
      clientSecret: field.secret("The client's secret."),
      scope: field.text("The scopes to ask for, with spaces between them.").optional(),
      parameters: z.record(z.string(), z.string()).optional().describe("More form fields, such as `audience`."),
      credentialsIn: z.enum(["header", "body"]).default("header").describe("Where the id and the secret are sent."),
    })
    .optional()
    .describe("Gets bearer tokens by OAuth 2 client credentials."),
  proxy: z
    .strictObject({
      url: urlField("The proxy's address."),
      user: field.text("The user for basic authentication at the proxy.").optional(),
      password: field.secret("That user's password.").optional(),
    })
    .optional()
    .describe("An HTTP proxy to send through."),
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

export type ServerSettings = z.output<typeof serverSettings>;
export type ClientSettings = z.output<typeof clientSettings>;

/** The keys, each with the name of the binding option that gives it, for the reference pages. */
export function boundTo<Shape extends Record<string, z.ZodType>>(
  shape: Shape,
  options: Partial<Record<keyof Shape, string>>,
): Shape {
  const named = Object.entries(options).map(([key, binding]) => [key, shape[key]!.meta({ binding })]);
  return { ...shape, ...Object.fromEntries(named) };
}

/** A refinement that accepts the text that `compile` does. */
export function compiles(compile: (text: string) => unknown): (text: string, context: z.RefinementCtx) => void {
  return (text, context) => {
    try {
      compile(text);
    } catch (error) {
      context.addIssue({ code: "custom", message: describeError(error) });
    }
  };
}
