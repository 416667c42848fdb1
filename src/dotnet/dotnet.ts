import {
  type Clock,
  type Compiled,
  findingOf,
  localServices,
  type Logger,
  type Place,
  type Services,
  type Sources,
  systemClock,
  WaybillError,
} from "../base/index.ts";
import { callableClass, type DotNetClass } from "./callable-class.ts";
import { missingType } from "./compiler/faults.ts";
import { Program } from "./compiler/program.ts";
import { sqlClientTypes } from "./data/client-types.ts";
import { tableTypes } from "./data/table-types.ts";
import { Embedding } from "./embedding/embedding.ts";
import { counterTypes } from "./library/counters.ts";
import { library } from "./library/library.ts";
import { serializerTypes } from "./serialization/serializer-types.ts";
import { checkedDefinition } from "./stand-ins.ts";
import { parseScript } from "./syntax/parser.ts";
import { namedType, type TypeDeclaration } from "./syntax/tree.ts";
import type { TypeDefinition } from "./types/definition.ts";
import { Names } from "./types/names.ts";
import { Registry } from "./types/registry.ts";
import { SourceIndex } from "./types/source-index.ts";
import { type Member, Type } from "./types/type.ts";

export interface DotNetOptions {
  /** Where helper classes are looked for. */
  readonly sources?: Sources;
  /** Other folders' types and users' stand-ins. Later ones add to earlier ones, or replace their members. */
  readonly types?: readonly TypeDefinition[];
  readonly clock?: Clock;
  /** Where `Trace`, `Console` and `EventLog` write. */
  readonly log?: Logger;
  /** What `ConfigurationManager` gives. */
  readonly settings?: ReadonlyMap<string, string>;
  readonly services?: Services;
}

/** The members of a class, without the class around them. */
export interface ScriptBlock {
  readonly code: string;
  readonly file?: string;
  /** The line on which the code starts. */
  readonly line?: number;
  readonly usings?: readonly string[];
}

// Those that XslCompiledTransform gives to every script.
const scriptUsings = [
  "System",
  "System.Collections",
  "System.Text",
  "System.Text.RegularExpressions",
  "System.Xml",
  "System.Xml.Xsl",
  "System.Xml.XPath",
];

/** The C# of one application. */
export class DotNet {
  private readonly program: Program;
  private shared: Embedding | undefined;

  constructor({
    sources,
    types = [],
    clock = systemClock,
    log,
    settings,
    services = localServices([]),
  }: DotNetOptions) {
    const valueOf = (member: Member): number => this.program.fields.constantOf(member) as number;
    const definitions = [
      ...library,
      ...counterTypes(),
      ...serializerTypes(() => this.program.xml),
      ...tableTypes,
      ...sqlClientTypes(),
      ...types.map(checkedDefinition),
    ];
    this.program = new Program(
      new Registry(
        definitions,
        new SourceIndex(sources),
        { clock, log, settings, services, embedding: () => this.embedding() },
        valueOf,
      ),
    );
  }

  /** For a language whose expressions are those of C#. */
  embedding(): Embedding {
    return (this.shared ??= new Embedding(this.program));
  }

  /** One class made of all the blocks. */
  script(blocks: readonly ScriptBlock[]): Compiled<DotNetClass> {
    const usings = [...scriptUsings, ...blocks.flatMap((block) => block.usings ?? [])].map((name) => ({
      target: namedType(name),
    }));
    const declare = ({ code, file, line }: ScriptBlock): TypeDeclaration =>
      parseScript(code, { file, line }, { name: "", usings });
    try {
      const type = this.program.registry.declared((blocks.length > 0 ? blocks : [{ code: "" }]).map(declare), []);
      return {
        value: callableClass(type, this.program, { file: blocks[0]?.file, line: blocks[0]?.line }, true),
        findings: [],
      };
    } catch (error) {
      if (!(error instanceof WaybillError)) throw error;
      return { value: undefined, findings: [findingOf(error)] };
    }
  }

  /** A class by its full name, which may be assembly-qualified. The source nearest to `from` wins. */
  findClass(className: string, from: Place): Compiled<DotNetClass> {
    const { registry } = this.program;
    const name = className.split(",")[0]!.trim().replaceAll("+", ".");
    const names = new Names(registry, { name: "", usings: [] }, from.file);
    const type = names.container(namedType(name)) ?? registry.wellKnown(name);
    if (type instanceof Type) return { value: callableClass(type, this.program, from, false), findings: [] };
    const unreadable = registry.sources.syntaxErrorFor(name);
    return {
      value: undefined,
      findings: [unreadable ? findingOf(unreadable) : { ...missingType(name).finding, ...from }],
    };
  }
}
