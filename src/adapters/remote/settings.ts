import { isIP } from "node:net";
import type { ConnectionOptions } from "node:tls";
import { z } from "zod";
import { invalidIf, type SettingProblem } from "../definition.ts";
import { field } from "../fields.ts";
import { loadTls } from "../http/credentials.ts";

/** A value that goes into a line of a protocol, where a line end would start a command or header of its own. */
export const oneLine = (text: z.ZodString): z.ZodString => text.regex(/^[^\r\n\0]*$/, "Write it on one line.");

export const hostField = field
  .text("The server's name or address.")
  .regex(
    /^([^\s/@:]+|[\da-f]*:[\da-f.]*:[\da-f:.]*)$/i,
    "Write the name alone, with no prefix, login, port or folder.",
  );

export const portField = (description: string): ReturnType<typeof field.integer> =>
  field.integer(description, 1, 65_535);

export const securityField = z
  .enum(["tls", "starttls", "none"])
  .describe("`tls` encrypts from the first byte. `starttls` connects in the clear, and must then switch to TLS.");

export type Security = z.output<typeof securityField>;

export const tlsField = z
  .strictObject({
    caFile: field.text("The authorities to trust, as PEM, in place of the usual ones.").optional(),
    certificateFile: field.text("A client certificate, as PEM.").optional(),
    keyFile: field.text("Its private key, as PEM.").optional(),
    passphrase: field.secret("The passphrase of that key.").optional(),
  })
  .optional()
  .describe("Certificates. The server's is always checked.");

export interface Secured {
  readonly host: string;
  readonly security: Security;
  readonly tls?: z.output<typeof tlsField>;
}

export async function tlsOptions({ host, tls }: Secured, baseFolder: string): Promise<ConnectionOptions> {
  return { host, servername: isIP(host) ? undefined : host, ...(tls && (await loadTls(tls, baseFolder))) };
}

export function lintTls({ security, tls }: Secured): SettingProblem[] {
  return [
    ...invalidIf(tls && security === "none", "tls", "tls needs a security of tls or starttls."),
    ...invalidIf(!tls?.certificateFile !== !tls?.keyFile, "tls", "Give tls.certificateFile and tls.keyFile together."),
  ];
}

/** The values of a schema's keys, which are equal for ports that could share a connection. */
export function loginOf(schema: z.ZodObject, settings: object): unknown[] {
  return Object.keys(schema.shape).map((key) => (settings as Record<string, unknown>)[key]);
}
