import { projectText } from "../../src/applications/test-support/memory-sources.ts";
import { functoid, mapText, schemaText } from "../../src/maps/test-support/drawing.ts";
import { btp } from "../../src/pipelines/test-support/artifacts.ts";

const fields = Array.from({ length: 20 }, (_, index) => `F${index}`);

/** Each interface has five artifacts, all in use: two schemas of 40 fields, a map, a pipeline and an orchestration. */
export function application(interfaces: number, version: string): Record<string, string | Buffer> {
  const files: Record<string, string | Buffer> = {};
  const settings = { name: "large", receivePorts: {}, sendPorts: {}, orchestrations: {} };
  for (let index = 0; index < interfaces; index++) {
    const name = `I${index}`;
    const outline = (root: string): string => `${root}{Head{${fields.join(" ")}} Line*{${fields.join(" ")}}}`;
    const links = fields.flatMap((field, at) => [
      [`/Out/Line/${field}`, `/In/Line/${field}`],
      [
        `/Out/Head/${field}`,
        at % 4 ? `/In/Head/${field}` : functoid("String Concatenate", `/In/Head/${field}`, version),
      ],
    ]);
    const own = {
      "source.xsd": schemaText(outline("In"), `urn:${name}`),
      "target.xsd": schemaText(outline("Out"), `urn:${name}`),
      "Convert.btm": mapText({ links: Object.fromEntries(links) }),
      "Take.btp": btp("Receive", { disassemble: [["XmlDasmComp"]] }),
      "Flow.odx": `module ${name} {
        internal porttype Taking { oneway Take { ${name}.source }; };
        internal porttype Giving { oneway Give { ${name}.target }; };
        internal service Flow {
          [Microsoft.XLANGs.BaseTypes.LogicalBinding()] port implements Taking In;
          [Microsoft.XLANGs.BaseTypes.LogicalBinding()] port uses Giving Out;
          message ${name}.source taken;
          message ${name}.target given;
          body () {
            activate receive (In.Take, taken);
            construct given { transform (given) = ${name}.Convert (taken); }
            send (Out.Give, given);
          }
        }
      }`,
    };
    for (const [file, content] of Object.entries(own)) files[`${name}/${file}`] = content;
    files[`${name}/${name}.btproj`] = projectText(name, Object.keys(own));
    const location = { adapter: "http", route: `/${name}`, pipeline: `${name}.Take` };
    settings.receivePorts[`${name}In`] = { locations: { [`${name}Web`]: location } };
    settings.sendPorts[`${name}Out`] = { adapter: "file", folder: "out" };
    settings.orchestrations[`${name}.Flow`] = { ports: { In: `${name}In`, Out: `${name}Out` } };
  }
  return { ...files, "waybill.yaml": JSON.stringify(settings, undefined, 2) };
}

export const message = `<In xmlns="urn:I0">${["Head", "Line"]
  .map((record) => `<${record}>${fields.map((field) => `<${field}>x</${field}>`).join("")}</${record}>`)
  .join("")}</In>`;
