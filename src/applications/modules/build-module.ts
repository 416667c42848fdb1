import type { BuildFailure, Message, Metafile, Plugin } from "esbuild";
import { WaybillError, type Compiled, type Finding } from "../../base/index.ts";
import { libraryName, type BuiltModule } from "./evaluate-module.ts";

/** The user's `import … from "waybill"` gets the copy that is running, whichever is installed beside the module. */
const runningLibrary: Plugin = {
  name: "waybill",
  setup(build) {
    build.onResolve({ filter: /^waybill$/ }, ({ path }) => ({ path, namespace: "running" }));
    build.onLoad({ filter: /^/, namespace: "running" }, () => ({ contents: `module.exports = ${libraryName};` }));
  },
};

/** One file of JavaScript from a user's module and all that it imports. `inputs` are their paths. It runs none of it. */
export async function buildModule(
  path: string,
  baseFolder: string,
  plugins: readonly Plugin[] = [],
): Promise<Compiled<BuiltModule & { inputs: string[]; metafile: Metafile }>> {
  const { build } = await import("esbuild");
  const findingOf =
    (kind: Finding["kind"]) =>
    ({ text, location }: Message): Finding => ({
      code: "module.build",
      kind,
      message: text.replace(/\.?$/, "."),
      ...(location ? { file: location.file, line: location.line, column: location.column + 1 } : { file: path }),
    });
  try {
    const { outputFiles, metafile, warnings } = await build({
      absWorkingDir: baseFolder,
      entryPoints: [`./${path}`],
      outfile: "module.js",
      write: false,
      bundle: true,
      platform: "node",
      format: "esm",
      target: "node20",
      // The first line is kept for `evaluateModule`.
      banner: { js: "//" },
      sourcemap: "external",
      sourcesContent: false,
      metafile: true,
      logLevel: "silent",
      plugins: [runningLibrary, ...plugins],
    });
    if (!metafile.outputs["module.js"]?.exports.includes("default")) {
      const message = "The module has no default export. Add `export default` before what it provides.";
      return {
        value: undefined,
        findings: [{ code: "module.no-default", kind: "invalid", message, file: path, line: 1 }],
      };
    }
    const output = (ending: string): string => outputFiles.find((file) => file.path.endsWith(ending))!.text;
    const value = { code: output(".js"), sourceMap: output(".map"), inputs: Object.keys(metafile.inputs), metafile };
    return { value, findings: warnings.map(findingOf("warning")) };
  } catch (cause) {
    const { errors } = cause as Partial<BuildFailure>;
    if (errors !== undefined) return { value: undefined, findings: errors.map(findingOf("invalid")) };
    const message = `esbuild, which compiles ${path}, could not run.`;
    throw new WaybillError("module.no-compiler", {
      message,
      hint: "Install Waybill again on this machine.",
      blame: "environment",
      cause,
    });
  }
}
