// Builds console/ into dist/console, unless that is newer than all that it is made from. `--watch` builds on each save.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const self = fileURLToPath(import.meta.url);
const at = (path) => join(self, "../..", path);
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

const sources = [
  ...readdirSync(at("console/src"), { recursive: true }).map((path) => at(join("console/src", path))),
  ...["console/index.html", "src/api/client.ts", "src/access/roles.ts", "package-lock.json"].map(at),
  self,
];
const isWatching = process.argv.includes("--watch");

if (isWatching || Math.max(...sources.map(changedAt)) >= changedAt(at("dist/console/index.html"))) {
  const [{ build }, { default: react }] = await Promise.all([import("vite"), import("@vitejs/plugin-react")]);
  await build({
    configFile: false,
    root: at("console"),
    logLevel: isWatching ? "info" : "warn",
    plugins: [react()],
    // The server puts a new nonce in its place in every answer.
    html: { cspNonce: "__STYLE_NONCE__" },
    build: {
      outDir: at("dist/console"),
      emptyOutDir: true,
      // The first versions that have light-dark().
      target: ["chrome123", "firefox128", "safari17.5"],
      license: { fileName: "assets/licenses.md" },
      reportCompressedSize: false,
      // A directive for the React compiler in a library is no concern of the bundle.
      rolldownOptions: { onwarn: (warning, warn) => warning.code !== "MODULE_LEVEL_DIRECTIVE" && warn(warning) },
      watch: isWatching ? {} : null,
    },
  });
}
