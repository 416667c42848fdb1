// The files in which BizTalk projects keep their settings.
import { posix } from "node:path";
import { WaybillError } from "../../base/index.ts";
import type { XmlElement } from "../../xml/index.ts";

export type Values = readonly (readonly [name: string, value: string])[];

/** The values of one environment, or with no names the defaults. */
export interface Column {
  /** As `environmentKey` gives them. */
  readonly names: readonly string[];
  readonly values: Values;
}

const spreadsheetNamespace = "urn:schemas-microsoft-com:office:spreadsheet";

export const isHostConfiguration = (path: string): boolean => /(^|\/)BTSNTSvc(64)?\.exe\.config$/i.test(path);
export const isDeploymentProject = (path: string): boolean => /\.btdfproj$/i.test(path);
export const isSpreadsheet = (path: string): boolean => /SettingsFileGenerator[^/]*\.xml$/i.test(path);
export const mayBeExport = (path: string): boolean => /(_settings|(^|\/)Exported_[^/]*)\.xml$/i.test(path);

export function isCarriedFile(path: string): boolean {
  return [isHostConfiguration, isDeploymentProject, isSpreadsheet, mayBeExport].some((test) => test(path));
}

/** `Exported_ProdSettings.xml`, `PROD_settings.xml` and `prod` are one environment. */
export function environmentKey(name: string): string {
  return name.toLowerCase().replace(/^exported_|_?(settings)?\.xml$|[^\p{L}\p{N}]/gu, "");
}

/** The columns of a SettingsFileGenerator.xml. */
export function readSpreadsheet(root: XmlElement): Column[] {
  const sheets = root
    .childrenNamed("Worksheet")
    .map((sheet) => sheet.child("Table")?.childrenNamed("Row").map(cellsOf) ?? []);
  const isLabelled = (label: RegExp) => (row: readonly string[]) => label.test(row[0]?.trim() ?? "");
  const isNames = isLabelled(/^Environment Name\s*:?$/i);
  const isStart = isLabelled(/^Settings\s*:?$/i);
  const rows = sheets.find((sheet) => sheet.some(isNames) && sheet.some(isStart));
  if (rows === undefined) {
    throw new WaybillError("carried.bad-spreadsheet", {
      message: 'No sheet has the rows "Environment Name:" and "Settings:".',
      hint: "Save it from Excel as XML Spreadsheet 2003, in the Deployment Framework's layout.",
      ...root.place,
    });
  }
  const fileNames = rows.find(isLabelled(/^Settings File Name\s*:?$/i)) ?? [];
  const settings = rows.slice(rows.findLastIndex(isStart) + 1).filter(([name]) => name?.trim());
  const valuesIn = (column: number): Values =>
    settings.flatMap((row) => (row[column] ? [[row[0]!.trim(), row[column]] as const] : []));
  const defaultsColumn = 1;
  const environments = rows.find(isNames)!.flatMap((name, column) => {
    const names = [name, fileNames[column] ?? ""].map(environmentKey).filter(Boolean);
    return column > defaultsColumn && names.length > 0 ? { names, values: valuesIn(column) } : [];
  });
  // A setting that is empty everywhere is still defined.
  const empty = settings.map(([name]) => [name!.trim(), ""] as const);
  return [{ names: [], values: [...empty, ...valuesIn(defaultsColumn)] }, ...environments];
}

/** Excel leaves out empty cells, and numbers the next one. The result has holes there. */
function cellsOf(row: XmlElement): string[] {
  const cells: string[] = [];
  let column = 0;
  for (const cell of row.childrenNamed("Cell")) {
    column = Number(cell.attribute("Index", spreadsheetNamespace) ?? column + 1);
    const data = cell.child("Data");
    const isFlag = data?.attribute("Type", spreadsheetNamespace) === "Boolean";
    if (data) cells[column - 1] = isFlag ? (data.text === "1" ? "True" : "False") : allTextOf(data);
    column += Number(cell.attribute("MergeAcross", spreadsheetNamespace) ?? 0);
  }
  return cells;
}

/** A cell that is partly bold holds elements. */
function allTextOf({ content }: XmlElement): string {
  return content.map((piece) => (typeof piece === "string" ? piece : allTextOf(piece))).join("");
}

/** What the Deployment Framework exports from the spreadsheet for one environment. */
export function readExport(root: XmlElement): Column {
  const values = root.childrenNamed("property").map((each) => [each.attribute("name") ?? "", each.text] as const);
  return { names: [environmentKey(posix.basename(root.file ?? ""))], values };
}

/** The SSO application that a .btdfproj puts its settings in, if it does. */
export function ssoApplicationOf(root: XmlElement): string | undefined {
  const property = (name: string): string | undefined =>
    root
      .childrenNamed("PropertyGroup")
      .flatMap((group) => group.childrenNamed(name))
      .at(-1)
      ?.text.trim();
  if (property("IncludeSSO")?.toLowerCase() !== "true") return undefined;
  const name = property("BizTalkAppName") ?? property("ProjectName");
  return name?.replace(/\$\((\w+)\)/g, (whole, other: string) => property(other) ?? whole);
}

/** The `appSettings` and `connectionStrings` of BTSNTSvc.exe.config. */
export function readHostConfiguration(root: XmlElement): Values {
  const values = new Map<string, string>();
  const sections = [
    ["appSettings", "key", "value"],
    ["connectionStrings", "name", "connectionString"],
  ] as const;
  for (const [name, key, value] of sections) {
    const section = root.child(name);
    const elsewhere = ["configSource", "file", "configProtectionProvider"].find((each) => section?.attribute(each));
    if (elsewhere) {
      throw new WaybillError("carried.not-in-file", {
        message: `${name} has ${elsewhere}, so its values are encrypted or in another file.`,
        hint: "Put them in this file, or under `settings` in waybill.yaml, and remove the attribute.",
        ...section!.place,
      });
    }
    for (const entry of section?.children ?? []) {
      if (entry.is("add")) values.set(entry.attribute(key) ?? "", entry.attribute(value) ?? "");
      else if (entry.is("remove")) values.delete(entry.attribute(key) ?? "");
    }
  }
  return [...values];
}
