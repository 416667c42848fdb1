import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { checkFolder } from "../../../applications/index.ts";
import { testApplication } from "../../../testing/index.ts";

interface Options {
  /** The lines between the import and the orchestration. */
  readonly top?: string;
  readonly files?: Record<string, string>;
  /** It follows the entry of the orchestration, which is the last thing in waybill.yaml. */
  readonly yaml?: string;
}

const settings = `name: flows
messages:
  Order: { schema: order.xsd, promote: { OrderId: /Order/Id } }
  Reply: { type: Reply, promote: { OrderId: /Reply/Id } }
  Event: { format: json, promote: { OrderId: /id } }
orchestrations:
  Flow:
    file: flow.ts
`;

const schema = `<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="Order"><xs:complexType><xs:sequence>
<xs:element name="Id" type="xs:string"/><xs:element name="Item" type="xs:int" minOccurs="0" maxOccurs="unbounded"/>
</xs:sequence></xs:complexType></xs:element></xs:schema>`;

export const order = (id = "A", ...items: number[]) =>
  `<Order><Id>${id}</Id>${items.map((item) => `<Item>${item}</Item>`).join("")}</Order>`;
export const reply = (id = "A", note = "yes") => `<Reply><Id>${id}</Id><Note>${note}</Note></Reply>`;
export const first = 'const order = await flow.receive("In", "Order");';

/** With no `top`, the body begins on line 3. `say(x)` in it stands for sending x as text to the port Out. */
export function project(body: string, { top = "", files, yaml = "" }: Options = {}) {
  const folder = mkdtempSync(join(tmpdir(), "waybill-flow-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const code = body.replace(/\bsay\((.*?)\);/g, 'await flow.send("Out", flow.raw(String($1)));');
  const flow = `import { orchestration, FlowError } from "waybill"; ${top}\nexport default orchestration(async (flow) => {\n${code}\n});\n`;
  const all = { "waybill.yaml": settings + yaml, "order.xsd": schema, "flow.ts": flow, ...files };
  for (const [path, text] of Object.entries(all)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

export async function deployed(body: string, options?: Options) {
  const app = await testApplication(project(body, options));
  onTestFinished(() => app.close());
  return Object.assign(app, {
    said: () => app.sent("Out").map(({ text }) => text),
    reasons: async () => (await app.suspended()).map(({ reason }) => reason),
  });
}

/** Deploys a body that begins by receiving `order`, and sends it one. */
export async function started(body: string, options?: Options) {
  const app = await deployed(`${first} ${body}`, options);
  await app.submit("In", order("A", 1, 2, 3));
  return app;
}

/** What `check` says of the module. */
export async function checked(body: string, options?: Options) {
  const artifacts = await checkFolder({ folder: project(body, options), environment: {} });
  return artifacts.find(({ kind }) => kind === "orchestration")!;
}
