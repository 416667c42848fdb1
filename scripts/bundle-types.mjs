// Gathers the library's types from what tsc has written. The rest would need the types of development packages.
import { build } from "tsdown";

await build({
  config: false,
  logLevel: "error",
  entry: { "index.d": "./.cache/types/index.d.ts", "testing.d": "./.cache/types/testing/index.d.ts" },
  outDir: "dist/types",
  dts: { dtsInput: true, emitDtsOnly: true },
  deps: { skipNodeModulesBundle: true },
  treeshake: { moduleSideEffects: false },
  fixedExtension: false,
  sourcemap: false,
});
