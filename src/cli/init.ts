import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { editorSchema } from "../applications/index.ts";
import { WaybillError } from "../base/index.ts";

export function init(folder: string): void {
  const settings = ["waybill.yaml", "waybill.yml"].map((name) => join(folder, name)).find(existsSync);
  if (settings !== undefined) {
    const hint = "Choose another folder, or run the project with `waybill dev`.";
    throw new WaybillError("init.exists", { message: "A project is already here.", hint, file: settings });
  }
  const files = {
    "waybill.yaml": settingsText(basename(resolve(folder)).replace(/[^\p{L}\p{N}._-]+/gu, "-")),
    "waybill.schema.json": `${JSON.stringify(editorSchema(), undefined, 2)}\n`,
    "samples/order.xml": sampleOrder,
    ".gitignore": ".waybill/\n/in/\n/out/\n",
  };
  for (const [name, text] of Object.entries(files)) {
    const file = join(folder, name);
    const exists = existsSync(file);
    mkdirSync(dirname(file), { recursive: true });
    if (!exists) writeFileSync(file, text, { flag: "wx" });
    console.log(`${exists ? "kept   " : "created"} ${file}`);
  }
  mkdirSync(join(folder, "in"), { recursive: true });
  const enter = resolve(folder) === process.cwd() ? "" : `  cd ${/^[\w./-]+$/.test(folder) ? folder : `"${folder}"`}\n`;
  console.log(
    `\nStart it:\n${enter}  waybill dev\n\nThen, in another terminal, send it an order and look in out/eu:\n  cp samples/order.xml in/`,
  );
}

function settingsText(name: string): string {
  return `# yaml-language-server: $schema=waybill.schema.json
name: ${JSON.stringify(name || "orders")}

messages:
  Order:
    type: urn:example:orders#Order # the root element's namespace and name
    promote: # the fields that filters can test
      Region: /Order/Region
      Total: { path: /Order/Total, type: number }

receivePorts:
  Orders:
    locations:
      OrdersFolder:
        adapter: file
        folder: in
        mask: "*.xml"
        pipeline: XMLReceive
      OrdersHttp:
        adapter: http
        route: /orders
        pipeline: XMLReceive

sendPorts:
  Europe:
    filter: Region == "EU"
    adapter: file
    folder: out/eu
  Elsewhere:
    filter: Region != "EU"
    adapter: file
    folder: out/elsewhere
  LargeOrders:
    filter: Total >= 10000
    adapter: file
    folder: out/large
`;
}

const sampleOrder = `<Order xmlns="urn:example:orders">
  <Id>1001</Id>
  <Region>EU</Region>
  <Total>249.90</Total>
</Order>
`;
