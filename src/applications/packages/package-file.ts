import { createHash } from "node:crypto";
import { posix } from "node:path";
import { unzipSync, zipSync } from "fflate";
import { z } from "zod";
import { jsonIn, MiB, WaybillError } from "../../base/index.ts";
import { hashOf } from "../bundle.ts";
import { roomAbove } from "../sources/mounted-tree.ts";

/** An application for any environment: what `export` writes, and `deploy` turns into a bundle. */
export interface Package {
  readonly name: string;
  readonly files: ReadonlyMap<string, Buffer>;
}

export const mostPackageBytes = 256 * MiB;
const mostFiles = 50_000;
const indexFile = "waybill-bundle.json";
const installerSignature = "d0cf11e0";

const indexSchema = z.object({
  format: z.literal(1),
  name: z.string().min(1),
  /** The folder of the archive that is the application's own. Projects that it refers to lie beside it. */
  root: z.string().regex(/^files(\/_)*$/),
  sha256: z.record(z.string(), z.string()),
});

/** Names the content of a package, whatever it was compressed with. */
export function digestOf({ files }: Package): string {
  return hashOf(files, []);
}

/** Anyone who can change a package can change its checksums too, but not a digest that was noted elsewhere. */
export function checkDigest(packed: Package, expected: string | undefined): void {
  if (expected === undefined || expected.trim().toLowerCase() === digestOf(packed)) return;
  throw new WaybillError("bundle.tampered", {
    message: `The bundle's digest is ${digestOf(packed)}, not the one that was expected.`,
    hint: "It is another export, or it has been changed since.",
  });
}

/** A ZIP archive. The same files give the same bytes. */
export function writePackage({ name, files }: Package): Buffer {
  const root = posix.join("files", roomAbove(files.keys()));
  const entries = [...files].map(([path, bytes]) => [posix.join(root, path), bytes] as const);
  for (const [entry] of entries) checkEntry(entry, "The application");
  entries.sort(([a], [b]) => (a < b ? -1 : 1));
  const sha256 = Object.fromEntries(entries.map(([entry, bytes]) => [entry, checksumOf(bytes)]));
  const index = Buffer.from(JSON.stringify({ format: 1, name, root, sha256 }, undefined, 2));
  const options = { level: 1, mtime: new Date(2000, 0) } as const;
  return Buffer.from(zipSync({ [indexFile]: index, ...Object.fromEntries(entries) }, options));
}

/** Nothing is ever unpacked to disk. `file` names it in errors. */
export function readPackage(archive: Buffer, file = "The bundle"): Package {
  const entries = unpack(archive, file);
  const index = indexSchema.safeParse(jsonIn(entries.get(indexFile)?.toString() ?? "")).data;
  if (index === undefined) throw notABundle(file, `it has no ${indexFile} that this version of Waybill can read`);
  entries.delete(indexFile);
  const listed = new Map(Object.entries(index.sha256));
  for (const entry of new Set([...listed.keys(), ...entries.keys()])) {
    const bytes = entries.get(entry);
    if (bytes !== undefined && listed.get(entry) === checksumOf(bytes)) continue;
    const change = bytes === undefined ? "removed" : listed.has(entry) ? "changed" : "added";
    throw new WaybillError("bundle.tampered", {
      message: `${file} is not as it was exported: ${entry} has been ${change}.`,
      hint: "Make the change in the application's folder, and export it again.",
    });
  }
  const files = [...entries].map(([entry, bytes]) => [posix.relative(`/${index.root}`, `/${entry}`), bytes] as const);
  return { name: index.name, files: new Map(files) };
}

function unpack(archive: Buffer, file: string): Map<string, Buffer> {
  if (archive.toString("hex", 0, 4) === installerSignature)
    throw notABundle(file, "it is a Windows installer, which holds assemblies and not their source");
  const seen = new Set<string>();
  let bytes = 0;
  // The sizes that an archive declares bound what is unpacked from it.
  const filter = ({ name, size, originalSize }: { name: string; size: number; originalSize: number }): boolean => {
    if (name.endsWith("/")) return false;
    if (name !== indexFile) checkEntry(name, file);
    if (seen.has(name)) throw notABundle(file, `it holds ${name} twice`);
    bytes += Math.max(size, originalSize);
    if (seen.add(name).size <= mostFiles && bytes <= mostPackageBytes) return true;
    throw new WaybillError("bundle.too-large", {
      message: `${file} holds more than ${mostFiles} files or ${mostPackageBytes / MiB} MB.`,
      hint: "Divide the application into several.",
    });
  };
  try {
    return new Map(Object.entries(unzipSync(archive, { filter })).map(([name, data]) => [name, Buffer.from(data)]));
  } catch (error) {
    throw error instanceof WaybillError ? error : notABundle(file, "it is damaged, cut short or no ZIP archive");
  }
}

function checkEntry(entry: string, subject: string): void {
  const [first, ...steps] = entry.split("/");
  const isPlain = (step: string): boolean => !/^\.{0,2}$|[\\\p{Cc}]|^[a-z]:$/iu.test(step);
  if (first === "files" && steps.length > 0 && steps.every(isPlain)) return;
  throw new WaybillError("bundle.bad-path", {
    message: `${subject} holds the path ${JSON.stringify(entry)}, which is not one inside a bundle.`,
    hint: "A bundle is made by `waybill export`.",
  });
}

function checksumOf(bytes: Buffer): string {
  return createHash("sha256").update(bytes).digest("hex");
}

function notABundle(file: string, reason: string): WaybillError {
  return new WaybillError("bundle.unreadable", {
    message: `${file} cannot be deployed: ${reason}.`,
    hint: "Deploy the application's folder, or a bundle that `waybill export` made of it.",
  });
}
