import { blocks, describeFinding, didYouMean, WaybillError } from "../base/index.ts";
import type { MapDrawing, MapRun } from "../maps/index.ts";
import { loadSchemaTools } from "../schemas/index.ts";
import type { PolicyDefinition, TextFact, TextTrial } from "../rules/index.ts";
import { decodeText, detectXmlEncoding } from "../xml/index.ts";
import type { Library } from "./compile/library.ts";
import { settingsFile } from "./settings/files.ts";

export interface MapExhibit {
  readonly name: string;
  readonly sourceTypes: readonly string[];
  readonly targetTypes: readonly string[];
  /** Why it cannot run, if it cannot. */
  readonly problems: readonly string[];
  /** Only a `.btm` has one. */
  readonly drawing: MapDrawing | undefined;
  /** A made-up document for each message that it takes, or an empty one where its schema is not known. */
  readonly samples: readonly string[];
  /** A map in TypeScript has none. */
  readonly xslt: string | undefined;
}

export type Trial =
  | { readonly kind: "map"; readonly path: string; readonly inputs: readonly string[] }
  | { readonly kind: "policy"; readonly definition: PolicyDefinition; readonly facts: readonly TextFact[] };

export type TrialResult<T extends Trial> = T extends { kind: "map" }
  ? { readonly results: readonly string[] }
  : TextTrial;

/** What an application holds, for people to look at and try. Only `run` runs any of its code. */
export class Exhibits {
  readonly #library: Library;

  constructor(library: Library) {
    this.#library = library;
  }

  maps(): { name: string; path: string }[] {
    return this.#library.maps.list();
  }

  async showMap(path: string): Promise<MapExhibit> {
    const { maps } = this.#library;
    const name = this.#nameOf(path);
    const compiler = await maps.compiler();
    const { value: map, findings } = await maps.byFile(path);
    const { sourceTypes = [], targetTypes = [] } = map ?? {};
    const drawing = /\.btm$/i.test(path) ? await compiler.draw(path) : undefined;
    return {
      name,
      sourceTypes,
      targetTypes,
      problems: findings.filter(blocks).map(describeFinding),
      drawing,
      samples: drawing?.samples ?? (await Promise.all(sourceTypes.map((type) => this.sampleOf(type)))),
      xslt: /\.(btm|xslt?)$/i.test(path) ? compiler.xslt(path).value : undefined,
    };
  }

  /** For a worker. */
  async run(trial: Trial, run: MapRun): Promise<TrialResult<Trial>> {
    if (trial.kind === "map") return { results: await this.#runMap(trial.path, trial.inputs, run) };
    const { mayUseDotNet, tryPolicy } = await import("../rules/index.ts");
    const needsCode = mayUseDotNet({ policies: [trial.definition], vocabularies: [] });
    return tryPolicy(trial.definition, trial.facts, needsCode ? await this.#library.rules.embedding() : undefined);
  }

  /** By its message type or .NET name. Empty if no schema has it. */
  async sampleOf(type: string): Promise<string> {
    const { catalog } = this.#library.schemas;
    const document = catalog.byMessageType(type) ?? catalog.byTypeName(type, settingsFile);
    return document?.schema && document.root
      ? (await loadSchemaTools()).sampleOf(document.schema, document.root, 1)
      : "";
  }

  async #runMap(path: string, inputs: readonly string[], run: MapRun): Promise<string[]> {
    const name = this.#nameOf(path);
    const { value: map, findings } = await this.#library.maps.byFile(path);
    if (!map) {
      const why = findings.filter(blocks).map(describeFinding).join("\n");
      throw new WaybillError("map.cannot-run", { message: `The map ${name} cannot run. ${why}` });
    }
    const wanted = map.sourceTypes.length || 1;
    if (inputs.length !== wanted)
      throw new WaybillError("map.wrong-inputs", {
        message: `Give the map ${name} ${wanted}, not ${inputs.length} inputs.`,
      });
    // The mark says that it is UTF-8 now, whatever its declaration says.
    const documents = inputs.map((text) => Buffer.from(text.replace(/^\uFEFF?(?=<\?xml)/, "\uFEFF")));
    return (await map.transform(documents, run)).map((bytes) => decodeText(bytes, detectXmlEncoding(bytes)));
  }

  #nameOf(path: string): string {
    const all = this.maps();
    const found = all.find((one) => one.path === path);
    if (found) return found.name;
    const paths = all.map((one) => one.path);
    throw new WaybillError("map.unknown", { message: `There is no map ${path}.`, hint: didYouMean(path, paths) });
  }
}
