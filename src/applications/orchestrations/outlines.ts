import type { Sources } from "../../base/index.ts";
import { kindOfFile } from "../sources/project-file.ts";
import { bpelOutlineOf, isBpel } from "./bpel-processes.ts";

/** What an .odx or a .bpel defines and refers to, as far as can be seen without compiling it. */
export interface Outline {
  readonly path: string;
  /** The .NET name, which need not be that of the file. */
  readonly name: string;
  readonly line: number;
  /** The orchestrations that it calls or starts, as it names them. */
  readonly invokes: readonly string[];
  /** An .odx whose body has no shapes. */
  readonly isEmpty?: boolean;
}

const notCode = /#if __DESIGNER_DATA[^]*?^[ \t]*#endif|\/\*[^]*?\*\/|\/\/.*|"(?:[^"\\\n]|\\.)*"/gm;

/** A file of types alone has none. */
export function outlinesIn(sources: Sources): Outline[] {
  return sources
    .paths()
    .filter((path) => kindOfFile(path) === "orchestration" || isBpel(path))
    .flatMap((path) => (isBpel(path) ? bpelOutlineOf : outlineOf)(path, sources.read(path)) ?? []);
}

function outlineOf(path: string, bytes: Buffer): Outline | undefined {
  const text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8").decode(bytes);
  const code = text.replace(notCode, (skipped) => skipped.replace(/[^\n]+/g, ""));
  const module = /\bmodule\s+([^\s{]+)/.exec(code);
  const service =
    /\b(?:internal|public|private)\s+service\s+(?:(?:longrunning|atomic)\s+transaction\s+)?([^\s{]+)/.exec(code);
  if (!module || !service) return undefined;
  const plain = (name: string): string => name.replaceAll("@", "");
  return {
    path,
    name: plain(`${module[1]}.${service[1]}`),
    line: code.slice(0, service.index).split("\n").length,
    invokes: Array.from(code.matchAll(/\b(?:call|exec)\s+([^\s(;]+)\s*\(/g), ([, name]) => plain(name!)),
    isEmpty: /\bbody\s*\([^()]*\)\s*\{\s*\}/.test(code),
  };
}
