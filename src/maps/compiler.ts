import { posix } from "node:path";
import {
  blocks,
  findingOf,
  WaybillError,
  withinStack,
  type Compiled,
  type Finding,
  type Place,
} from "../base/index.ts";
import type { DotNet } from "../dotnet/index.ts";
import type { SchemaLoader } from "../schemas/index.ts";
import { decodeText, detectXmlEncoding } from "../xml/index.ts";
import { drawMap, type MapDrawing } from "./btm/drawing.ts";
import type { Origin } from "./btm/markup.ts";
import { inlineCSharpNamespace } from "./btm/scripts.ts";
import type { GeneratedStylesheet } from "./btm/stylesheet.ts";
import { translateMap } from "./btm/translate.ts";
import { standardFunctions } from "./functoids/library.ts";
import { Linker, type LinkerOptions } from "./linker.ts";
import type { MessageMap } from "./map.ts";
import { moduleMap, type MapModule } from "./module-map.ts";
import { stylesheetMap, type Messages } from "./stylesheet-map.ts";
import { compileStylesheet, extensionOf, type ExtensionObject } from "./xslt/index.ts";

export interface MapCompilerOptions extends LinkerOptions {
  readonly loader: SchemaLoader;
}

/** The message types of a bare stylesheet, which names none itself. */
export interface StylesheetTypes {
  readonly source?: string;
  readonly target?: string;
}

interface Draft {
  readonly source: Messages;
  readonly target: Messages;
  readonly classes: ReadonlyMap<string, string>;
  readonly stylesheet: { readonly file: string; readonly content: Buffer | string };
  readonly generated?: GeneratedStylesheet;
}

/** Compiles the maps of one application, each once. */
export class MapCompiler {
  readonly #options: MapCompilerOptions;
  readonly #linker: Linker;
  readonly #compiled = new Map<string, Promise<Compiled<MessageMap>>>();

  constructor(options: MapCompilerOptions, dotNet?: Promise<DotNet>) {
    this.#options = options;
    this.#linker = new Linker(options, dotNet);
  }

  /** Another compiler, whose maps see the static fields of this C#. */
  sharing(dotNet: Promise<DotNet>): MapCompiler {
    return new MapCompiler(this.#options, dotNet);
  }

  /** For other code that calls the same helper classes and stand-ins as maps do. */
  readonly openDotNet: Linker["openDotNet"] = (options) => this.#linker.openDotNet(options);
  readonly loadDotNet: Linker["loadDotNet"] = () => this.#linker.loadDotNet();

  /** A `.btm`, or a stylesheet. */
  compile(path: string, types: StylesheetTypes = {}): Promise<Compiled<MessageMap>> {
    const key = JSON.stringify([path, types.source, types.target]);
    if (!this.#compiled.has(key)) this.#compiled.set(key, this.#compile(path, types));
    return this.#compiled.get(key)!;
  }

  fromModule(module: MapModule): Compiled<MessageMap> {
    return { value: moduleMap(module, this.#options.services), findings: [] };
  }

  /** The XSLT of a `.btm`, whether or not the code that it calls is at hand. */
  xslt(path: string): Compiled<string> {
    const { value: draft, findings } = this.#draft(path, {});
    const content = draft?.stylesheet.content;
    return { value: Buffer.isBuffer(content) ? textOf(content) : content, findings };
  }

  draw(path: string): Promise<MapDrawing | undefined> {
    return drawMap(path, this.#options.sources, this.#options.loader);
  }

  async #compile(path: string, types: StylesheetTypes): Promise<Compiled<MessageMap>> {
    const { value: draft, findings: drafting } = this.#draft(path, types);
    if (!draft) return { value: undefined, findings: drafting };
    const { source, target, generated, stylesheet: text } = draft;
    const classes = new Map([...(generated?.classes ?? []), ...draft.classes]);
    const extensions = await this.#linker.link({ classes, functoids: generated?.suppliedFunctoids ?? new Set() }, path);
    if (generated) extensions.set(inlineCSharpNamespace, standardUnless(generated.declaredMethods));
    const { sources } = this.#options;
    const compiled = await compileStylesheet(text, { sources, extensions, dotNet: () => this.#linker.dotNet() });

    const originOf = ({ file, line = 0 }: Place): Origin | undefined =>
      generated && file === text.file
        ? (generated.origins[line - 1] ?? { title: "", place: { file: path } })
        : undefined;
    const traced = <T extends Place & { message: string }>(fault: T): T => {
      const origin = originOf(fault);
      if (!origin) return fault;
      const message = origin.title === "" ? fault.message : `${origin.title}: ${fault.message}`;
      return { ...fault, message, line: undefined, column: undefined, ...origin.place };
    };
    const findings = distinct([...drafting, ...compiled.findings.map(traced)]);
    const name = sources.typeOf(path)?.fullName ?? posix.parse(path).name;
    const explain = (error: WaybillError): WaybillError => {
      // With no file, the fault is in the message.
      if (error.file === undefined) return error;
      const { code, hint, blame, symbol, cause, file, line, column } = error;
      const details = traced({ message: error.message, hint, blame, symbol, cause, file, line, column });
      return new WaybillError(code, { ...details, message: `The map ${name} failed. ${details.message}` });
    };
    const stylesheet = findings.some(blocks) ? undefined : compiled.value;
    const runsUserCode = generated?.hasUserCode ?? true;
    return {
      value: stylesheet && stylesheetMap({ name, stylesheet, source, target, runsUserCode, explain }),
      findings,
    };
  }

  #draft(path: string, types: StylesheetTypes): Compiled<Draft> {
    const { sources, loader } = this.#options;
    const fileAt = (file: string): Draft["stylesheet"] => ({ file, content: sources.read(file) });
    try {
      if (!/\.btm$/i.test(path)) {
        const [source, target] = [messagesOf(types.source), messagesOf(types.target)];
        return { value: { source, target, classes: new Map(), stylesheet: fileAt(path) }, findings: [] };
      }
      const { value, findings } = withinStack("The map", {}, () => translateMap(path, sources, loader));
      if (!value) return { value, findings };
      const stylesheet =
        "generated" in value ? { file: `${path}.xslt`, content: value.generated.text } : fileAt(value.customFile);
      return { value: { ...value, stylesheet }, findings };
    } catch (error) {
      if (!(error instanceof WaybillError)) throw error;
      return { value: undefined, findings: [findingOf(error.at({ file: path }))] };
    }
  }
}

function messagesOf(type: string | undefined): Messages {
  return { messageTypes: type === undefined ? [] : [type], hasParts: false };
}

/** In BizTalk the standard functoids share a namespace with inline C#, and inline XSLT calls them there. */
function standardUnless(declared: ReadonlySet<string>): ExtensionObject {
  return extensionOf(Object.fromEntries(Object.entries(standardFunctions).filter(([name]) => !declared.has(name))));
}

function distinct(findings: readonly Finding[]): Finding[] {
  return [
    ...new Map(
      findings.map((finding) => [JSON.stringify([finding.file, finding.line, finding.message]), finding]),
    ).values(),
  ];
}

function textOf(stylesheet: Buffer): string {
  return decodeText(stylesheet, detectXmlEncoding(stylesheet)).replace(/^<\?xml\s.*?\?>\s*/, "");
}
