import {
  blocks,
  defaultLimits,
  findingOf,
  isStackOverflow,
  WaybillError,
  type Compiled,
  type Sources,
} from "../../base/index.ts";
import { parseTree } from "../../xml/index.ts";
import { DeclarationCompiler } from "./compiler/declarations.ts";
import { Findings } from "./compiler/grammar.ts";
import { readDeclarations } from "./compiler/modules.ts";
import { Symbols } from "./compiler/symbols.ts";
import type { ExtensionObject } from "./extensions.ts";
import { resultTooLarge } from "./output/byte-writer.ts";
import type { OutputSettings } from "./output/output.ts";
import { createSerializer } from "./output/serializer.ts";
import { Documents, type SourceFile } from "./runtime/documents.ts";
import { type Executable, runawayRecursion, Transformation, type TransformOptions } from "./runtime/transformation.ts";
import { compileScripts, type ScriptCompiler } from "./scripts/scripts.ts";

export interface StylesheetOptions {
  /** Where `xsl:include`, `xsl:import` and `document()` look. Without it they find nothing. */
  readonly sources?: Sources;
  /** By namespace. One of these is asked for a function before any `msxsl:script` of the same namespace. */
  readonly extensions?: ReadonlyMap<string, ExtensionObject>;
  /** Called only if there is a C# script. It must have been opened with `xpathTypes()`. */
  readonly dotNet?: () => Promise<ScriptCompiler>;
}

export interface Stylesheet {
  readonly output: OutputSettings;
  /** It calls a function of an `msxsl:script`. */
  readonly callsScripts: boolean;
  /** The result has a byte order mark only if it is UTF-16 or UTF-32. */
  transform(input: Buffer | string, options?: TransformOptions): Buffer;
}

/** Compiles XSLT 1.0 to JavaScript. `source.file` is its path among the sources, and need not exist there. */
export async function compileStylesheet(
  source: SourceFile,
  options: StylesheetOptions = {},
): Promise<Compiled<Stylesheet>> {
  const findings = new Findings();
  const documents = new Documents(options.sources);
  try {
    const declarations = readDeclarations(source, documents, findings);
    const scripts = await compileScripts(declarations, findings, options.dotNet);
    const symbols = new Symbols(source.file, findings, documents, (namespace) =>
      [options.extensions, scripts.byNamespace].flatMap((objects) => objects?.get(namespace) ?? []),
    );
    const compiler = new DeclarationCompiler(symbols, declarations);
    if (findings.all.some(blocks)) return { value: undefined, findings: findings.all };
    const executable = compiler.link();
    const value: Stylesheet = {
      output: executable.output,
      callsScripts: scripts.wereCalled(),
      transform: (input, transformOptions = {}) => transform(executable, input, transformOptions),
    };
    return { value, findings: findings.all };
  } catch (error) {
    const known = isStackOverflow(error) ? tooComplex() : error;
    if (!(known instanceof WaybillError)) throw error;
    return { value: undefined, findings: [...findings.all, findingOf(known.at({ file: source.file }))] };
  }
}

function transform(executable: Executable, input: Buffer | string, options: TransformOptions): Buffer {
  const { limits = defaultLimits, keepsSpace = false } = options;
  const tree = parseTree(input, { limits, dtd: "parse", dropsSpace: !keepsSpace, stripsSpace: executable.stripsSpace });
  const run = new Transformation(tree, executable, options);
  try {
    const settings = options.output ? { ...executable.output, ...options.output } : executable.output;
    const serializer = createSerializer(settings, input.length + 256, limits.treeBytes);
    run.start(serializer);
    return serializer.finish();
  } catch (error) {
    const isTooLong = error instanceof RangeError && error.message.includes("string length");
    const known = isStackOverflow(error) ? runawayRecursion() : isTooLong ? resultTooLarge(limits.treeBytes) : error;
    throw known instanceof WaybillError && known.line === undefined ? known.at(executable.places[run.at]!) : known;
  }
}

function tooComplex(): WaybillError {
  return new WaybillError("xslt.too-complex", {
    message: "The stylesheet's elements or expressions nest too deeply to compile.",
    hint: "Split the deepest into templates or variables.",
  });
}
