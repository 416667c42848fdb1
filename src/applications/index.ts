export * from "./application.ts";
export type { Artifact, Status } from "./artifacts.ts";
export { isWorkbook, notDeployedCode, workbookRefusal } from "./bam/bam-files.ts";
export { importsIn, withImport } from "./bundle-layers.ts";
export { createBundle, type Bundle } from "./bundle.ts";
export type { Changes } from "./changes.ts";
export { checkFolder } from "./check/check-folder.ts";
export { operationsAt } from "./compile/surroundings.ts";
export type { CodeHost } from "./compile/user-code.ts";
export type { ConvertedFile } from "./conversion/convert-folder.ts";
export type { Exhibits, Trial, TrialResult } from "./exhibits.ts";
export type { FolderOptions } from "./folder.ts";
export type { Footprint, SubscribingPort } from "./footprint.ts";
export * from "./load.ts";
export { mergeApplications, withStates } from "./merge.ts";
export type { Blocker, Interface, Inventory, Readiness, Step } from "./migration/index.ts";
export * from "./open-library.ts";
export * from "./outline.ts";
export type { Package } from "./packages/index.ts";
export type { FindReference } from "./references.ts";
export * from "./releases.ts";
export * from "./secrets/named-secrets.ts";
export { withoutSecrets } from "./secrets/without-secrets.ts";
export { exportSeed } from "./seeds/export-seed.ts";
export { importSeed, type Imported } from "./seeds/import-seed.ts";
export { readSeed, type SeedPackage } from "./seeds/seed.ts";
export { editorSchema } from "./settings/editor-schema.ts";
export { sourcesAround } from "./sources/sources-around.ts";
export * from "./type-declarations.ts";

/** What exports, imports and previews need, and a running node does not. */
export const loadPackaging = (): Promise<typeof import("./packages/index.ts")> => import("./packages/index.ts");

/** What `check` and `stubs` need. */
export const loadMigration = (): Promise<typeof import("./migration/index.ts")> => import("./migration/index.ts");

/** What only `waybill convert` needs. */
export const loadConversion = (): Promise<typeof import("./conversion/convert-folder.ts")> =>
  import("./conversion/convert-folder.ts");
