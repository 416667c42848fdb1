/** What exports, imports and previews need, and a running node does not. */
export const loadPackaging = (): Promise<typeof import("./packages/index.ts")> => import("./packages/index.ts");

/** What `check` and `stubs` need. */
export const loadMigration = (): Promise<typeof import("./migration/index.ts")> => import("./migration/index.ts");

/** What only `waybill convert` needs. */
export const loadConversion = (): Promise<typeof import("./conversion/convert-folder.ts")> =>
  import("./conversion/convert-folder.ts");
