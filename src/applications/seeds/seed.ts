import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { jsonIn, MiB, unlessRefused, WaybillError } from "../../base/index.ts";
import { decodeText } from "../../xml/index.ts";
import { sniff } from "../sources/sniff.ts";

const mostSeedBytes = 64 * MiB;
const format = "waybill-seed/1";

// What a package says becomes keys, paths and filters at the other end, so each has a narrow form.
export const seedName = z
  .string()
  .regex(/^[\p{L}\d](?:[\p{L}\d ._-]{0,98}[\p{L}\d])?$/u, "Use letters, digits, spaces, dots, dashes and underscores.");
const line = z.string().regex(/^[^\p{Cc}]{1,1000}$/u, "Write it on one line.");
export const publicUrl = z
  .string()
  .refine(
    (url) => /^https?:\/\/[^\s@${}]+$/i.test(url) && URL.canParse(url),
    "Write an http:// or https:// URL with no login.",
  )
  .refine(
    (url) => /^(https:|http:\/\/(localhost|127(\.\d+){3}|\[::1])(:\d+)?(\/|$))/i.test(url),
    "Partners send their passwords to this address, so write an https:// URL.",
  );
const filePath = z
  .string()
  .regex(
    /^(?:[^\p{Cc}\\/:*?"<>|.][^\p{Cc}\\/:*?"<>|]*\/)*[^\p{Cc}\\/:*?"<>|.][^\p{Cc}\\/:*?"<>|]*$/u,
    "The path leaves its folder.",
  );

const seedSchema = z.strictObject({
  name: seedName,
  description: line.optional(),
  /** It answers a hub's package. */
  isReply: z.boolean(),
  aliases: z.record(seedName, z.array(line)),
  /** As PEM. */
  certificates: z.array(z.string()),
  addresses: z.array(
    z.strictObject({
      name: seedName,
      url: publicUrl,
      twoWay: z.boolean(),
      messageTypes: z.array(z.string().regex(/^[^\s"\\]+$/)).min(1),
    }),
  ),
  /** Schemas and BAM definitions. */
  files: z.array(z.strictObject({ path: filePath, content: z.base64() })),
});

/** What one organization tells another, so that it can be sent messages. It holds no secret. */
export type Seed = z.output<typeof seedSchema>;

export interface SeedPackage {
  readonly seed: Seed;
  /** It reaches the importer by another way than the package does, and so stands for a signature. */
  readonly fingerprint: string;
}

export function isSeedFile(path: string, bytes: Buffer): boolean {
  return /\.xsd$/i.test(path) || (/\.xml$/i.test(path) && sniff(bytes) === "bam");
}

export function writeSeed(given: Seed): SeedPackage & { readonly text: string } {
  const seed = checked(given, undefined);
  const fingerprint = fingerprintOf(seed);
  return { seed, fingerprint, text: `${JSON.stringify({ format, fingerprint, seed }, undefined, 2)}\n` };
}

export async function readSeed(file: string, fingerprint: string): Promise<SeedPackage> {
  const bytes = await buffer(createReadStream(file, { end: mostSeedBytes }));
  if (bytes.length > mostSeedBytes) throw badSeed(`It is over ${mostSeedBytes / MiB} MB.`, file);
  const { data } = z
    .object({ format: z.literal(format), fingerprint: z.string(), seed: z.unknown() })
    .safeParse(jsonIn(unlessRefused(() => decodeText(bytes)) ?? ""));
  if (!data) throw badSeed(`It is not a whole package in the format ${format}.`, file);
  const seed = checked(data.seed, file);
  if (fingerprintOf(seed) !== data.fingerprint) throw badSeed("It has been changed since it was exported.", file);
  if (data.fingerprint !== fingerprint.trim().toLowerCase())
    throw badSeed("It does not have the fingerprint that was given.", file);
  return { seed, fingerprint: data.fingerprint };
}

function checked(given: unknown, file: string | undefined): Seed {
  const { data, error } = seedSchema.safeParse(given);
  if (error) throw badSeed(`At ${error.issues[0]!.path.join(".") || "its top"}: ${error.issues[0]!.message}`, file);
  const stranger = data.files.find(({ path, content }) => !isSeedFile(path, Buffer.from(content, "base64")));
  if (stranger) throw badSeed(`${stranger.path} is neither a schema nor a BAM definition.`, file);
  return data;
}

function fingerprintOf(seed: Seed): string {
  return createHash("sha256")
    .update(JSON.stringify(seed))
    .digest("hex")
    .slice(0, 32)
    .replace(/(?<=\w)(?=(\w{4})+$)/g, "-");
}

function badSeed(message: string, file: string | undefined): WaybillError {
  const hint =
    file === undefined ? "Correct `profile` in waybill.yaml." : "Nothing was changed. Ask for the package again.";
  return new WaybillError("seed.bad-package", { message: `The seed package cannot be used. ${message}`, hint, file });
}
