import { SourceMap, type SourceMapping, type SourceMapPayload } from "node:module";
import type { Finding } from "../../base/index.ts";
import type { BuiltModule } from "./evaluate-module.ts";

// As esbuild writes a call of something that is imported from the library.
const call = /\.notWritten\)\(\s*(?:"((?:[^"\\]|\\.)*)")?/g;

/** A finding for each call of `notWritten` that is left in a module. */
export function unwrittenIn({ code, sourceMap }: BuiltModule, path: string): Finding[] {
  const calls = [...code.matchAll(call)];
  if (calls.length === 0) return [];
  const origins = new SourceMap(JSON.parse(sourceMap) as SourceMapPayload);
  return calls.map(({ index, 1: symbol = "Something" }) => {
    const before = code.slice(0, index).split("\n");
    const origin: Partial<SourceMapping> = origins.findEntry(before.length - 1, before.at(-1)!.length);
    return {
      code: "stub.not-written",
      kind: "needs-code",
      message: `${symbol} has not been written yet. Write it in the place of notWritten().`,
      symbol,
      file: origin.originalSource ?? path,
      line: (origin.originalLine ?? 0) + 1,
    };
  });
}
