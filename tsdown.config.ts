import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { defineConfig } from "tsdown";

// A file named *.entry.ts starts a program, thread or process of its own; `entryPath` finds it at run time.
const entries = readdirSync("src", { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".entry.ts"))
  .map((path) => [basename(path, ".entry.ts"), join("src", path)]);

export default defineConfig({
  entry: { index: "src/index.ts", testing: "src/testing/index.ts", ...Object.fromEntries(entries) },
  // Every command loads these, and as hundreds of small files they take a third of its time.
  deps: { alwaysBundle: ["zod", "yaml", "commander", "fastest-levenshtein"], onlyBundle: false },
  // Importing a folder through its index must not load all that the folder holds.
  treeshake: { moduleSideEffects: (id, isExternal) => !isExternal && id.includes("node_modules") },
  platform: "node",
  target: "node20.19",
  fixedExtension: false,
  clean: ["dist/*.js", "dist/*.map"],
  sourcemap: true,
  dts: false,
  checks: { ineffectiveDynamicImport: false },
});
