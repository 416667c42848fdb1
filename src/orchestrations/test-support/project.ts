// A small BizTalk project, and XLANG/s text in a few words.
import { memorySources, projectText } from "../../applications/test-support/memory-sources.ts";
import { blocks } from "../../base/index.ts";
import { openDotNet } from "../../dotnet/index.ts";
import { MapCompiler } from "../../maps/index.ts";
import { PipelineCompiler } from "../../pipelines/index.ts";
import { appinfo, btp, field, imports, record, shop, xpath, xsd } from "../../pipelines/test-support/artifacts.ts";
import { SchemaCatalog, SchemaLoader } from "../../schemas/index.ts";
import { OrchestrationCompiler } from "../index.ts";

export const base = "Microsoft.XLANGs.BaseTypes";
export const later = `[${base}.LogicalBinding()]`;
export const direct = (to = "") => `[${base}.DirectBinding(${to})]`;

function schema(root: string, fields: Record<string, string>) {
  const distinguished = Object.keys(fields).map(
    (name) => `<b:property distinguished="true" xpath="${xpath(`${root}/${name}`)}"/>`,
  );
  const info = `<b:properties><b:property name="p:Id" xpath="${xpath(`${root}/Id`)}"/>${distinguished.join("")}</b:properties>`;
  const content = Object.entries(fields).map(([name, type]) => field(name, type, 'minOccurs="0"'));
  return xsd("urn:shop", record(root, content.join(""), { info }), imports);
}

const stylesheet = (note: string) => `<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="/*"><s:Reply xmlns:s="urn:shop"><xsl:copy-of select="Id"/><Note>${note}</Note></s:Reply></xsl:template>
</xsl:stylesheet>`;

const files = {
  "Properties.xsd": shop["Properties.xsd"],
  "PartProperties.xsd": xsd(
    "urn:parts",
    `<xs:element name="Pages" type="xs:int">${appinfo('<b:fieldInfo propSchFieldBase="PartContextPropertyBase"/>')}</xs:element>`,
    '<b:schemaInfo schema_type="property"/>',
  ),
  "Box.xsd": shop["Box.xsd"],
  "Order.xsd": schema("Order", { Id: "string", Note: "string", Count: "int", Total: "decimal", Due: "dateTime" }),
  "Reply.xsd": schema("Reply", { Id: "string", Note: "string" }),
  "Refusal.xsd": schema("Refusal", { Id: "string", Note: "string" }),
  "Accept.xsl": stylesheet("accepted"),
  "Reject.xsl": stylesheet("rejected"),
  "Pack.btp": btp("Transmit", { assemble: [["XmlAsmComp", { EnvelopeDocSpecNames: "Shop.Box" }]] }),
  "Types.odx": `module Shop {
    internal porttype Documents {
      oneway Order { Order }; oneway Reply { Reply }; oneway Any { System.Xml.XmlDocument }; oneway Text { System.String };
    };
    internal porttype Asking { requestresponse Ask { Order, Reply, Refused = Refusal }; };
    internal correlationtype ById { Shop.Id };
    internal messagetype Pair { Reply second; body Order first; };
    internal service Idle { body () { } }
  }`,
  "Helpers.cs": `namespace Shop {
    [System.Serializable] public class Tally { public int Count; public void Add(int more) { Count += more; } }
    public class Plain { }
    public static class Calls { static int count; public static int Next() { return ++count; } }
    public static class Peek {
      public static string Id(${base}.XLANGMessage message) { return (string)message.GetPropertyValue(typeof(Shop.Id)); }
      public static string Root(System.Xml.XmlDocument document) { return document.DocumentElement.LocalName; }
    }
  }`,
};

export interface ServiceParts {
  readonly name?: string;
  /** What stands between `service` and the name. */
  readonly kind?: string;
  readonly declare?: string;
  readonly parameters?: string;
}

export const activate = "activate receive (In.Order, order);";

/**
 * An orchestration with the ports `In`, `Out`, `Say` and `Service`, the messages `order`, `other` and `reply`, and the
 * set `byId`. In its body, `say(text);` sends the text through `Say`.
 */
export function service(
  body: string,
  { name = "Flow", kind = "longrunning transaction", declare = "", parameters = "" }: ServiceParts = {},
) {
  const said = body.replace(/\bsay\((.*?)\);/g, "construct note { note = $1; } send (Say.Text, note);");
  return `module Shop { internal service ${kind} ${name} {
    ${later} port implements Documents In; ${later} port uses Documents Out; ${later} port uses Documents Say;
    ${later} port uses Asking Service; correlation ById byId; message System.String note;
    message Order order; message Order other; message Reply reply; ${declare}
    body (${parameters}) { ${said} }
  } }`;
}

/** As `service`, with the designer's data. In its body, `@Name` begins a shape. The body starts in line 8. */
export function designedService(body: string, parts?: ServiceParts) {
  const elements = [...body.matchAll(/@(\w+)/g)].map(
    ([, name]) => `<om:Element OID="${name}"><om:Property Name="Name" Value="${name}" /></om:Element>`,
  );
  const data = `#if __DESIGNER_DATA\n<om:MetaModel xmlns:om="urn:om">${elements.join("")}</om:MetaModel>\n#endif\n`;
  return data + service(body.replace(/@(\w+)/g, `[${base}.DesignerPosition("$1")]`), parts);
}

export const scope = (body: string, { kind = "", declare = "", catches = "", undo = "" } = {}) =>
  `scope ${kind} { ${declare} body { ${body} } ${catches && `exceptions { ${catches} }`} ${undo && `compensation () { ${undo} }`} }`;

export const document = (root: string, fields: Record<string, string | number>) =>
  `<s:${root} xmlns:s="urn:shop">${Object.entries(fields)
    .map(([name, value]) => `<${name}>${value}</${name}>`)
    .join("")}</s:${root}>`;

/** Compiles the project with these .odx files in it. */
export function project(odx: readonly (string | Buffer)[]) {
  const own = Object.fromEntries(odx.map((text, index) => [`Flow${index}.odx`, text]));
  const listed = Object.keys({ ...files, ...own }).filter((path) => /\.(xsd|btp|odx)$/.test(path));
  const sources = memorySources({ ...files, ...own, "Shop.btproj": projectText("Shop", listed) });
  const loader = new SchemaLoader(sources);
  const catalog = new SchemaCatalog(
    listed.filter((path) => path.endsWith(".xsd")).map((path) => loader.load(path).value!),
    sources,
  );
  const pipelines = new PipelineCompiler({ sources, loader, catalog, baseFolder: "." });
  const mapCompiler = new MapCompiler({ sources, loader });
  const find = async (name: string) => {
    const path = `${name.replace("Shop.", "")}.xsl`;
    return path in files
      ? mapCompiler.compile(path, { source: "urn:shop#Order", target: "urn:shop#Reply" })
      : { value: undefined, findings: [] };
  };
  const dotNet = (types) => openDotNet({ sources, types });
  const compiler = new OrchestrationCompiler({ sources, loader, catalog, pipelines, maps: { find }, dotNet });
  return { pipelines, compiled: Promise.all(Object.keys(own).map((path) => compiler.compile(path))) };
}

export async function findingsOf(...odx: (string | Buffer)[]) {
  return (await project(odx).compiled).flatMap(({ findings }) => findings.filter(blocks));
}
