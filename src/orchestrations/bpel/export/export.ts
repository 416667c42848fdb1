import type { Place } from "../../../base/index.ts";
import type { Process } from "../../model.ts";
import { namespaces } from "../names.ts";
import { ActivityWriter } from "./activities.ts";
import { ExportedContract, type FindDocument, type Lose } from "./contract.ts";
import { documentOf, plainName, tag, tagsIn } from "./tags.ts";

/** Something of an orchestration that its export does not say. */
export interface Loss extends Place {
  readonly shape: string;
  readonly what: string;
}

export interface BpelExport {
  /** The process, its WSDL and their schemas, by the names of their files. */
  readonly files: ReadonlyMap<string, string>;
  /** It has opaque parts, which must be filled in before it can run. */
  readonly isAbstract: boolean;
  readonly losses: readonly Loss[];
}

const templateProfile = "http://docs.oasis-open.org/wsbpel/2.0/process/abstract/simple-template/2006/08";

export function writeProcess(process: Process, findDocument: FindDocument): BpelExport {
  const losses = new Map<string, Loss>();
  const lose: Lose = ({ name: shape, at: { file, line } }, what) =>
    losses.set(`${file} ${line} ${what}`, { file, line, shape, what });
  const contract = new ExportedContract(process, findDocument, lose);
  const activity = new ActivityWriter(process, contract, lose).activity(process.root);
  const isAbstract = tagsIn(activity).some(
    ({ name, attributes }) =>
      name === "opaqueActivity" || "opaque" in attributes || Object.values(attributes).includes("##opaque"),
  );

  const name = plainName(process.name);
  const namespace = `urn:waybill:${encodeURIComponent(name)}`;
  const attributes = {
    name,
    targetNamespace: `${namespace}:process`,
    xmlns: isAbstract ? namespaces.abstract : namespaces["2.0"],
    "xmlns:tns": namespace,
    abstractProcessProfile: isAbstract ? templateProfile : undefined,
  };
  const imported = tag("import", { namespace, location: `${name}.wsdl`, importType: namespaces.wsdl });
  const files = new Map([
    [`${name}.bpel`, documentOf(tag("process", attributes, imported, ...contract.declarations, activity))],
    [`${name}.wsdl`, documentOf(contract.wsdl(name, namespace))],
    ...contract.schemaFiles(name).map((file) => [file.name, file.text] as const),
  ]);
  const inOrder = (a: Loss, b: Loss): number =>
    (a.file ?? "").localeCompare(b.file ?? "") || (a.line ?? 0) - (b.line ?? 0);
  return { files, isAbstract, losses: [...losses.values()].sort(inOrder) };
}
