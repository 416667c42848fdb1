import { createReadStream, statSync } from "node:fs";
import { defaultLimits, errorAt, MiB, WaybillError, type Limits } from "../../base/index.ts";
import { tooLarge } from "../../messages/index.ts";
import { Progress } from "../progress.ts";

/** Names the file in whatever goes wrong with it. */
export async function about<T>(file: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw errorAt(error, { file: file === "-" ? "standard input" : file });
  }
}

export function read(file: string): AsyncIterable<Buffer> {
  if (file === "-") return new Progress("Bytes read:", 0).track(process.stdin);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats === undefined || stats.isDirectory())
    throw new WaybillError("file.missing", { message: "There is no such file." });
  return new Progress(file, stats.size).track(createReadStream(file, { highWaterMark: MiB / 4 }));
}

export async function whole(chunks: AsyncIterable<Buffer>, limits: Limits = defaultLimits): Promise<Buffer> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    if ((size += chunk.length) > limits.treeBytes) throw tooLarge("treeBytes", limits.treeBytes);
    parts.push(chunk);
  }
  return Buffer.concat(parts);
}
