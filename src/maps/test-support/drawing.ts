import { escapeAttribute } from "../../xml/index.ts";
import { functoidTypes } from "../functoids/catalog.ts";

/**
 * An XSD from an outline such as `Order{Id Note? Line*{@Code Qty:int}}`. After a name, `?` is optional, `*` repeats,
 * `!` is nillable, `:` gives a type and `=` a default. Round brackets are a repeating sequence, and `...` is a wildcard.
 */
export function schemaText(outline: string, namespace = "") {
  const tokens = outline.match(/[{}()]|[^\s{}()]+/g)!;
  const members = (): string => {
    const [elements, attributes] = [[] as string[], [] as string[]];
    for (let token = tokens.shift(); token && !"})".includes(token); token = tokens.shift()) {
      if (token === "(") elements.push(members().replace("<xs:sequence", '$& maxOccurs="unbounded"'));
      else if (token === "...") elements.push('<xs:any minOccurs="0" maxOccurs="unbounded" processContents="skip"/>');
      else (token.startsWith("@") ? attributes : elements).push(node(token));
    }
    return `<xs:sequence>${elements.join("")}</xs:sequence>${attributes.join("")}`;
  };
  const node = (token: string): string => {
    const [, at, name, marks, type = "string", preset] = /^(@?)(\w+)([?*!]*)(?::(\w+))?(?:=(.*))?$/.exec(token)!;
    const mark = (sign: string, text: string) => (marks!.includes(sign) ? text : "");
    const common = `name="${name}"${preset ? ` default="${preset}"` : ""}`;
    if (at) return `<xs:attribute ${common} type="xs:${type}" use="${mark("?", "optional") || "required"}"/>`;
    const start = `<xs:element ${common}${mark("?", ' minOccurs="0"')}${mark("*", ' maxOccurs="unbounded"')}${mark("!", ' nillable="true"')}`;
    if (tokens[0] !== "{") return `${start} type="xs:${type}"/>`;
    tokens.shift();
    return `${start}><xs:complexType>${members()}</xs:complexType></xs:element>`;
  };
  const target = namespace && ` targetNamespace="${namespace}" elementFormDefault="qualified"`;
  return `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"${target}>${node(tokens.shift()!)}</xs:schema>`;
}

/** A string that starts with `/` is a path, and any other is a constant. */
export type Feed = string | Drawn | { readonly path: string; readonly attributes: string };

interface Drawn {
  readonly fid: string;
  readonly inputs: readonly Feed[];
  readonly inner?: string;
}

/** By its name in the Mapper's toolbox, or the id of a custom one. */
export function functoid(name: string, ...inputs: Feed[]): Drawn {
  return { fid: [...functoidTypes].find(([, type]) => type.name === name)?.[0] ?? name, inputs };
}

export function script(language: string, code: string, ...inputs: Feed[]): Drawn {
  return {
    fid: "260",
    inputs,
    inner: `<ScripterCode><Script Language="${language}"><![CDATA[${code}]]></Script></ScripterCode>`,
  };
}

export function external(className: string, method: string, ...inputs: Feed[]): Drawn {
  const call = `<Script Language="ExternalAssembly" Assembly="Helpers" Class="${className}" Function="${method}"/>`;
  return { fid: "260", inputs, inner: `<ScripterCode>${call}</ScripterCode>` };
}

export function table(scope: string, rows: Feed[][], gated = false): Drawn {
  let cell = 2;
  const grid = rows.map((row) => `<Row>${row.map(() => `<Column Value="p${cell++}"/>`).join("")}</Row>`).join("");
  const inner = `<TableLoopingData Gated="${gated ? "Yes" : "No"}">${grid}</TableLoopingData>`;
  return { fid: "703", inputs: [scope, String(rows[0]!.length), ...rows.flat()], inner };
}

export interface Drawing {
  /** By the path of the target node. A constant here is the node's Value. */
  readonly links?: Readonly<Record<string, Feed | readonly Feed[]>>;
  /** The links of a second page. */
  readonly more?: Drawing["links"];
  readonly unlinked?: readonly Drawn[];
  /** Attributes of `mapsource`. */
  readonly options?: string;
  readonly custom?: string;
  readonly sourceTree?: string;
  readonly targetTree?: string;
}

function linkPath(path: string) {
  const steps = `/<Schema>${path}`.replace(/\/(@?)([^/]+)/g, "/$1*[local-name()='$2']");
  return escapeAttribute(steps);
}

/** A `.btm` from source.xsd to target.xsd. */
export function mapText({
  links = {},
  more,
  unlinked = [],
  options = "",
  custom = "",
  sourceTree,
  targetTree,
}: Drawing) {
  const isConstant = (feed: Feed): feed is string => typeof feed === "string" && !feed.startsWith("/");
  const constants: string[] = [];
  let [linkCount, functoidCount] = [0, 0];
  const page = (name: string, wanted: NonNullable<Drawing["links"]>, alone: readonly Drawn[]) => {
    const [drawnLinks, drawnFunctoids, ids] = [[] as string[], [] as string[], new Map<Drawn, number>()];
    const place = (drawn: Drawn): number => {
      if (ids.has(drawn)) return ids.get(drawn)!;
      const id = ++functoidCount;
      ids.set(drawn, id);
      const parameters = drawn.inputs.map((feed, index) => {
        const [type, value] = isConstant(feed) ? ["Constant", escapeAttribute(feed)] : ["Link", link(feed, String(id))];
        return `<Parameter Type="${type}" Value="${value}" Guid="p${index}"/>`;
      });
      const content = `<Input-Parameters>${parameters.join("")}</Input-Parameters>${drawn.inner ?? ""}`;
      drawnFunctoids.push(`<Functoid FunctoidID="${id}" Functoid-FID="${drawn.fid}">${content}</Functoid>`);
      return id;
    };
    const link = (feed: Feed, to: string): number => {
      const end = typeof feed === "string" ? { path: feed, attributes: "" } : feed;
      const from = "path" in end ? `"${linkPath(end.path)}" ${end.attributes}` : `"${place(end)}"`;
      drawnLinks.push(`<Link LinkID="${++linkCount}" LinkFrom=${from} LinkTo="${to}"/>`);
      return linkCount;
    };
    for (const [target, feeds] of Object.entries(wanted)) {
      for (const feed of [feeds].flat() as Feed[]) {
        if (isConstant(feed)) constants.push(`<Value value="${escapeAttribute(feed)}" Query="${linkPath(target)}"/>`);
        else link(feed, linkPath(target));
      }
    }
    for (const drawn of alone) place(drawn);
    return `<Page Name="${name}"><Links>\n${drawnLinks.join("\n")}</Links><Functoids>\n${drawnFunctoids.join("\n")}</Functoids></Page>`;
  };
  const pages = page("Main", links, unlinked) + (more ? page("More", more, []) : "");
  return `<mapsource Name="BizTalk Map" Version="2" ${options}>
<SrcTree>${sourceTree ?? '<Reference Location=".\\source.xsd"/>'}</SrcTree>
<TrgTree>${targetTree ?? '<Reference Location=".\\target.xsd"/>'}</TrgTree>
<TreeValues><TestValues/><ConstantValues>${constants.join("")}</ConstantValues></TreeValues>${custom}
<Pages>${pages}</Pages></mapsource>`;
}

/** The schema that a Transform shape writes into a map with several messages. Each is `[file, namespace, root]`. */
export function partsTree(role: "Input" | "Output", messages: readonly (readonly [string, string, string])[]) {
  const imports = messages.map(([file, namespace]) => `<xs:import schemaLocation="${file}" namespace="${namespace}"/>`);
  const holding = (content: string) => `<xs:complexType><xs:sequence>${content}</xs:sequence></xs:complexType>`;
  const parts = messages.map(
    ([, namespace, root], index) =>
      `<xs:element name="${role}MessagePart_${index}">${holding(`<xs:element xmlns:m="${namespace}" ref="m:${root}"/>`)}</xs:element>`,
  );
  return `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" targetNamespace="http://schemas.microsoft.com/BizTalk/2003/aggschema">
${imports.join("")}<xs:element name="Root">${holding(parts.join(""))}</xs:element></xs:schema>`;
}
