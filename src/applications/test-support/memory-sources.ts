import { bundleTree } from "../sources/file-tree.ts";
import { ProjectSources } from "../sources/project-sources.ts";

export function memorySources(files: Record<string, string | Buffer>) {
  return new ProjectSources(
    bundleTree(new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]))),
  );
}

/** The text of a project that gives each file the name `namespace.<file name>`. */
export function projectText(namespace: string, files: string[], references: string[] = []) {
  const items = files.map((file) => {
    const tag = { xsd: "Schema", btm: "Map", btp: "Pipeline", odx: "XLang" }[file.slice(-3).toLowerCase()];
    const name = file.replace(/^.*[\\/]|\.\w+$/g, "");
    return `<${tag} Include="${file}"><TypeName>${name}</TypeName><Namespace>${namespace}</Namespace></${tag}>`;
  });
  return `<Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003">
  <PropertyGroup><AssemblyName>${namespace}</AssemblyName></PropertyGroup>
  <ItemGroup>${items.join("")}${references.map((path) => `<ProjectReference Include="${path}"/>`).join("")}</ItemGroup>
</Project>`;
}

export const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");
