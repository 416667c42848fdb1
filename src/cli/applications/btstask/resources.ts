import { basename, extname } from "node:path";
import { loadPackaging } from "../../../applications/index.ts";
import { WaybillError } from "../../../base/index.ts";
import { addResource } from "../../../operations/index.ts";
import { XmlWriter } from "../../../xml/index.ts";
import { call } from "../../call.ts";
import { readInput, report } from "../deployment-actions.ts";
import type { TargetOptions } from "../../store-option.ts";
import type { Flags } from "./flags.ts";

export const resourceTypes = ["BizTalkAssembly", "Assembly", "BizTalkBinding", "Rules", "Bam", "File"] as const;

type ResourceType = (typeof resourceTypes)[number];

export async function addResourceFrom(flags: Flags, name: string, target: TargetOptions): Promise<void> {
  const { resource, files } = await resourceOf(flags);
  const encoded = [...files].map(([path, bytes]) => ({ path, content: bytes.toString("base64") }));
  const input = { name, resource, files: encoded, overwrite: flags.isOn("Overwrite") };
  await report(await call(target, addResource, input), target);
}

async function resourceOf(flags: Flags): Promise<{ resource: string; files: ReadonlyMap<string, Buffer> }> {
  const { bindingResourcePath, projectResource } = await loadPackaging();
  const source = flags.path("Source");
  const type = typeOf(flags.text("Type"), source);
  if (type.endsWith("Assembly")) return projectResource(source);
  const properties = flags.all("Property").map((one) => /^TargetEnvironment="?([^"]+)"?$/i.exec(one)?.[1]);
  const resource =
    type === "BizTalkBinding" ? bindingResourcePath(basename(source), properties.find(Boolean)) : basename(source);
  return { resource, files: new Map([[resource, await readInput(source)]]) };
}

function typeOf(written: string | undefined, source: string): ResourceType {
  if (written === undefined) return /^\.(dll|btproj|csproj)$/i.test(extname(source)) ? "Assembly" : "File";
  const wanted = written.replace(/^System\.BizTalk:/i, "").toLowerCase();
  const type = resourceTypes.find((one) => one.toLowerCase() === wanted);
  if (type) return type;
  throw new WaybillError("btstask.unsupported", {
    message: `Resources of the type ${written} have no meaning in Waybill, which installs nothing on its nodes.`,
    hint: `AddResource takes ${resourceTypes.join(", ")}.`,
  });
}

/** Each `Luid` is one that RemoveResource takes. */
export function resourceSpec(application: string, paths: readonly string[]): string {
  const xmlns = "http://schemas.microsoft.com/BizTalk/ApplicationDeployment/ResourceSpec/2004/12";
  const xml = new XmlWriter({ indent: "  " }).declaration();
  xml.start("ResourceSpec", { xmlns, ApplicationName: application }).start("Resources");
  for (const path of paths) xml.start("Resource", { Type: "System.BizTalk:File", Luid: path }).end();
  return `${xml.end().end().take()}\n`;
}
