import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { defaultLimits as limits, WaybillError } from "../base/index.ts";
import { tooLarge } from "../messages/index.ts";

const litter = /^\.|^(thumbs\.db|desktop\.ini)$|\.tmp$/i;

/** The files in a folder at any depth, sorted, by relative paths with `/`. */
export function filesIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new WaybillError("compare.no-folder", { message: "There is no such folder.", file: folder });
  const found: string[] = [];
  const visit = (inner: string): void => {
    for (const entry of readdirSync(join(folder, inner), { withFileTypes: true })) {
      const path = inner + entry.name;
      if (litter.test(entry.name)) continue;
      if ((entry.isSymbolicLink() ? statSync(join(folder, path)) : entry).isDirectory()) visit(`${path}/`);
      else found.push(path);
    }
  };
  visit("");
  return found.sort();
}

export function readWhole(file: string): Buffer {
  if (statSync(file).size > limits.treeBytes) throw tooLarge("treeBytes", limits.treeBytes);
  return readFileSync(file);
}
