import type { Compiled, Sources } from "../../base/index.ts";
import { type DotNetClass, type DotNetOptions, openDotNet } from "../index.ts";

export function sourcesOf(files: Record<string, string | Uint8Array>): Sources {
  return {
    paths: () => Object.keys(files).sort(),
    read: (path) => Buffer.from(files[path]),
    findFile: () => undefined,
    findType: () => undefined,
    typeOf: () => undefined,
  };
}

export function valueOf<T>({ value, findings }: Compiled<T>): T {
  if (value === undefined) throw new Error(findings.map((each) => `${each.line}: ${each.message}`).join("\n"));
  return value;
}

export function call(type: DotNetClass, name: string, ...values: unknown[]) {
  const [method] = type.methods(name);
  return valueOf(method.compile())(method.isStatic ? null : valueOf(type.compileConstructor())(), ...values);
}

export async function script(code: string, options?: DotNetOptions) {
  return valueOf((await openDotNet(options)).script([{ code, file: "map.xsl", line: 10 }]));
}

export async function helper(files: Record<string, string | Uint8Array>, name: string, options?: DotNetOptions) {
  return valueOf((await openDotNet({ sources: sourcesOf(files), ...options })).findClass(name, { file: "Maps/a.btm" }));
}
