import { WaybillError } from "../../base/index.ts";

export function isInstaller(path: string): boolean {
  return /\.msi$/i.test(path);
}

export function installerRefusal(file: string): WaybillError {
  return new WaybillError("package.msi", {
    message: "An MSI package holds compiled assemblies, and Waybill runs source.",
    hint: "Use the folder of the projects that it was built from, with the file that `BTSTask ExportBindings` writes, and move the package out of it.",
    file,
  });
}
