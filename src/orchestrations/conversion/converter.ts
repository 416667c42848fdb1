import { posix } from "node:path";
import { blocks, type Compiled } from "../../base/index.ts";
import type { LogicalPort } from "../orchestration.ts";
import type { Defined } from "../xlang/odx-files.ts";
import { Refusal } from "../xlang/refusal.ts";
import { lowerService } from "../xlang/services.ts";
import { Build, forked, type Site } from "../xlang/site.ts";
import { lowerBlock } from "../xlang/statements.ts";
import { nodesIn, type Statement } from "../xlang/syntax.ts";
import type { Toolkit } from "../xlang/toolkit.ts";
import { declare } from "./declarations.ts";
import { Draft, type Setting } from "./draft.ts";
import { scope } from "./scopes.ts";
import { block } from "./statements.ts";
import { comment, quoted, rendered, type Line } from "./text.ts";
import { typeModule } from "./type-module.ts";

export interface Conversion {
  readonly text: string;
  /** Those of its own that it uses. */
  readonly ports: readonly LogicalPort[];
}

/** Writes the orchestration of an .odx as TypeScript. It goes by what the compiler of XLANG/s makes of each statement. */
export class OdxConverter {
  readonly #toolkit: Toolkit;

  constructor(toolkit: Toolkit) {
    this.#toolkit = toolkit;
  }

  /** The file must be one that compiles. */
  async convert(path: string, moduleOf: Setting["moduleOf"]): Promise<Compiled<Conversion>> {
    const toolkit = this.#toolkit;
    const service = toolkit.files
      .open(path)
      .definitions.find(({ syntax }) => syntax.kind === "service") as Site["service"];
    const sites = new Map<Statement, Site>();
    const build = new Build(toolkit, lowerBlock);
    build.observe = (statement, site) => {
      if (site.callers.length === 0) sites.set(statement, forked(site));
    };
    lowerService(service, build);
    await Promise.all(build.pending);
    const sourceLines = toolkit.files.text(path).split("\n");
    const draft = new Draft({ toolkit, service, sites, maps: await this.#mapsIn(service), moduleOf, sourceLines });
    try {
      const text = moduleText(draft);
      const ports = [...build.ports.values()].filter(
        ({ owner, name }) => owner === service.fullName && draft.ports.has(name),
      );
      return { value: { text, ports }, findings: [] };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { value: undefined, findings: error.findings.filter(blocks) };
    }
  }

  /**
   * For each of the files, an .odx with those of its types that are still named: by `users`, which are texts of code,
   * or by other such types.
   */
  typesLeftIn(paths: readonly string[], users: readonly string[]): Map<string, string> {
    const { files, embedding } = this.#toolkit;
    const all = paths.flatMap((path) => files.open(path).definitions).filter(({ syntax }) => syntax.kind !== "service");
    const words = new Set(
      users.flatMap((text) => text.match(/(?<=\.|uses |implements |correlation |message |link )[\p{L}\d_]+/gu) ?? []),
    );
    const needed = new Set<Defined>(all.filter(({ syntax }) => words.has(syntax.name)));
    for (const { syntax } of needed) {
      const names = [...nodesIn(syntax)].map((node) => (node as { name?: string }).name);
      for (const other of all)
        if (names.includes(other.syntax.name) && other.syntax !== syntax && other.syntax.kind !== syntax.kind)
          needed.add(other);
    }
    const left = paths.map(
      (path) => [path, all.filter((each) => needed.has(each) && each.file.path === path)] as const,
    );
    return new Map(left.flatMap(([path, own]) => (own.length > 0 ? [[path, typeModule(own, embedding)]] : [])));
  }

  sourceOf(path: string): string {
    return this.#toolkit.files.text(path);
  }

  async #mapsIn({ syntax, namespace, file }: Site["service"]): Promise<Setting["maps"]> {
    const toolkit = this.#toolkit;
    const found: [Statement, NonNullable<ReturnType<Setting["maps"]["get"]>>][] = [];
    for (const node of nodesIn(syntax)) {
      if (node.kind !== "transform") continue;
      const written = toolkit.embedding.typeText(node.map);
      const name = toolkit.fullNameOf("map", written, namespace, node.at) ?? written;
      const isVariable = [...nodesIn(syntax)].some(
        (each) => (each.kind as string) === "variable" && (each as { name: string }).name === written,
      );
      const { value: map } = isVariable ? { value: undefined } : await toolkit.options.maps.find(name, file.path);
      if (map) found.push([node, { name, map }]);
    }
    return new Map(found);
  }
}

function moduleText(draft: Draft): string {
  const { syntax, fullName, file } = draft.setting.service;
  draft.site = draft.setting.sites.values().next().value!;
  const outs = syntax.parameters.flatMap((each) => {
    const lines = declare(each, draft, true);
    return each.passing === "out" ? lines : [];
  });
  const localsOf = (
    wanted: (each: (typeof syntax.parameters)[number]) => boolean,
  ): NonNullable<ReturnType<Draft["locals"]["get"]>>[] =>
    syntax.parameters.filter(wanted).map(({ name }) => draft.locals.get(name)!);
  const inputs = localsOf(({ passing }) => passing !== "out").map(({ name, annotation }) => `${name}: ${annotation}`);
  const work = scope(syntax, syntax.name, draft, block);
  const results = localsOf(({ passing, kind }) => passing !== "value" && kind !== "port").map((local) =>
    draft.read(local),
  );
  const returned = results.length > 1 ? `[${results.join(", ")}] as const` : results[0];
  const main = rendered([
    comment(`${fullName}, converted from ${posix.basename(file.path)}.`),
    `export default orchestration(async (${["flow", ...inputs].join(", ")}) => {`,
    [...outs, ...work, ...(returned ? [`return ${returned};`] : [])],
    "});",
  ]);

  const types = ["AnyMessage", "DotNetValue", "Port"]
    .filter((name) => main.includes(`: ${name}`))
    .map((name) => `type ${name}`);
  const imported = ["orchestration", ...(draft.ports.size > 0 ? ["port"] : []), ...types];
  const sections: Line[][] = [
    [
      `import { ${imported.join(", ")} } from "waybill";`,
      ...[...draft.imports].map(([path, name]) => `import ${name} from ${path};`),
    ],
    [...draft.constants].map(([text, name]) => `const ${name} = ${quoted(text)};`),
    [...draft.ports.values()].map(({ declaration }) => declaration),
  ];
  return [...sections.map((lines) => rendered(lines)), main].filter(Boolean).join("\n");
}
