import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { defineConfig } from "tsdown";

// A file named *.entry.ts starts a program, thread or process of its own; `entryPath` finds it at run time.
const entries = readdirSync("src", { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".entry.ts"))
  .map((path) => [basename(path, ".entry.ts"), join("src", path)]);

// Every command loads these, and as hundreds of small files they take a third of its time.
const bundled = ["zod", "yaml", "commander", "fastest-levenshtein"];

function noticeOf(name: string): string {
  const folder = join("node_modules", name);
  const licence = readdirSync(folder).find((file) => file.startsWith("LICENSE"))!;
  return `## ${name}\n\n${readFileSync(join(folder, licence), "utf8")}`;
}

export default defineConfig({
  entry: { index: "src/index.ts", testing: "src/testing/index.ts", ...Object.fromEntries(entries) },
  deps: { alwaysBundle: bundled, onlyBundle: bundled },
  plugins: {
    name: "licences",
    generateBundle() {
      this.emitFile({ type: "asset", fileName: "licenses.md", source: bundled.map(noticeOf).join("\n") });
    },
  },
  // Importing a folder through its index must not load all that the folder holds.
  treeshake: { moduleSideEffects: (id, isExternal) => !isExternal && id.includes("node_modules") },
  platform: "node",
  target: "node20.19",
  fixedExtension: false,
  clean: ["dist/*.js", "dist/*.map"],
  sourcemap: true,
  // Stack traces need only the positions, and every worker parses these files as it starts.
  outputOptions: { sourcemapExcludeSources: true },
  dts: false,
  checks: { ineffectiveDynamicImport: false },
});
