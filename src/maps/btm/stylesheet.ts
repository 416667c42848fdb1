import type { Finding } from "../../base/index.ts";
import { biztalkNamespace } from "../../schemas/index.ts";
import { functoidNamespace, standInNamespace } from "../functoids/catalog.ts";
import { Block } from "./block.ts";
import { Grid, plays } from "./grid.ts";
import { Loops } from "./loops.ts";
import type { MapFile } from "./map-file.ts";
import { print, tag, type Markup, type Printed } from "./markup.ts";
import { Prefixes } from "./prefixes.ts";
import { inlineCSharpNamespace, Scripts } from "./scripts.ts";
import type { Side } from "./sides.ts";
import { TargetWalk } from "./target-walk.ts";

export interface GeneratedStylesheet extends Printed {
  /** The .NET class that each extension namespace stands for. */
  readonly classes: ReadonlyMap<string, string>;
  /** The ids of the functoids whose work is done outside: custom ones, and Database Lookup. */
  readonly suppliedFunctoids: ReadonlySet<string>;
  /** The methods of its inline C#. */
  readonly declaredMethods: ReadonlySet<string>;
  readonly hasUserCode: boolean;
  readonly findings: readonly Finding[];
}

/** The XSLT 1.0 that does what a map's links and functoids say. */
export function generateStylesheet(file: MapFile, source: Side, target: Side): GeneratedStylesheet {
  const { options } = file;
  const grid = new Grid(file, source.root, target.root);
  const scripts = new Scripts(file);
  const xpaths = grid.functoids
    .filter((functoid) => plays(functoid, "xpath"))
    .map(({ entry }) => entry.parameters[0]?.value);
  const prefixes = new Prefixes(source, target, [scripts.inlineXslt, ...xpaths].join("\n"));
  const shop = { grid, loops: new Loops(grid, options), prefixes, scripts, options };
  const body: Markup[] = [];
  const walk = new TargetWalk(shop);
  const block = Block.atRoot(body, source.root);
  if (walk.isMade(target.root, block)) walk.write(target.root, block);
  else
    grid.report("map.no-links", "warning", "No link reaches the target, so the map makes nothing. Draw one.", {
      file: file.path,
    });

  const root = prefixes.path(undefined, source.root);
  const instructions = options.copyInstructions ? [tag("xsl:copy-of", { select: "processing-instruction()" })] : [];
  const content = [
    tag("xsl:output", options.output),
    tag("xsl:template", { match: "/" }, [...instructions, tag("xsl:apply-templates", { select: root })]),
    tag("xsl:template", { match: root }, body),
    ...scripts.templates(),
    ...scripts.csharp(),
  ];

  const classes = [...scripts.classes].map(([prefix, className]) => ({
    prefix,
    namespace: `${biztalkNamespace}/${prefix}`,
    className,
  }));
  const supplied = grid.functoids.filter((functoid) => plays(functoid, "custom", "lookup"));
  const declarations: { prefix: string; namespace: string; inOutput?: boolean }[] = [
    ...prefixes.declarations(),
    { prefix: "functoid", namespace: functoidNamespace },
    { prefix: "var", namespace: `${biztalkNamespace}/var` },
    { prefix: "msxsl", namespace: "urn:schemas-microsoft-com:xslt" },
    { prefix: "userCSharp", namespace: inlineCSharpNamespace },
    ...(supplied.length > 0 ? [{ prefix: "standIn", namespace: standInNamespace }] : []),
    ...classes,
  ];
  const attributes = {
    version: "1.0",
    "xmlns:xsl": "http://www.w3.org/1999/XSL/Transform",
    ...Object.fromEntries(declarations.map(({ prefix, namespace }) => [`xmlns:${prefix}`, namespace])),
    "exclude-result-prefixes": declarations.flatMap(({ prefix, inOutput }) => (inOutput ? [] : [prefix])).join(" "),
  };
  return {
    ...print(tag("xsl:stylesheet", attributes, content)),
    classes: new Map(classes.map(({ namespace, className }) => [namespace, className])),
    suppliedFunctoids: new Set(supplied.map(({ entry }) => entry.fid)),
    declaredMethods: scripts.declaredMethods,
    hasUserCode: supplied.length > 0 || grid.functoids.some((functoid) => plays(functoid, "script", "xpath")),
    findings: grid.findings,
  };
}
