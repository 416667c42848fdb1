import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { declarationsFile, editorSchema, typeDeclarations } from "../../applications/index.ts";
import { entryPath, WaybillError } from "../../base/index.ts";

/** Where this copy of Waybill is installed. */
const home = join(entryPath("cli"), "..", "..");
const template = join(home, "templates", "project");

export async function init(folder: string): Promise<void> {
  const settings = ["waybill.yaml", "waybill.yml"].map((name) => join(folder, name)).find(existsSync);
  if (settings !== undefined) {
    const hint = "Choose another folder, or run the project with `waybill dev`.";
    throw new WaybillError("init.exists", { message: "A project is already here.", hint, file: settings });
  }
  for (const [name, text] of await filesFor(folder)) {
    const file = join(folder, name);
    const exists = existsSync(file);
    mkdirSync(dirname(file), { recursive: true });
    if (!exists) writeFileSync(file, text, { flag: "wx" });
    console.log(`${exists ? "kept   " : "created"} ${file}`);
  }
  writeManifest(join(folder, "package.json"));
  mkdirSync(join(folder, "in"), { recursive: true });
  linkLibrary(folder);
  const enter = resolve(folder) === process.cwd() ? "" : `  cd ${/^[\w./-]+$/.test(folder) ? folder : `"${folder}"`}\n`;
  console.log(
    `\nTest it and start it:\n${enter}  npm test\n  waybill dev\n\nThen, in another terminal, send it an order and look in out/answers:\n  cp samples/order.xml in/`,
  );
}

async function filesFor(folder: string): Promise<Map<string, string>> {
  const name = basename(resolve(folder)).replace(/[^\p{L}\p{N}._-]+/gu, "-") || "orders";
  const copied = readdirSync(template, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  const files = new Map(copied.sort().map((path) => [relative(template, path), readFileSync(path, "utf8")]));
  return files
    .set("waybill.yaml", files.get("waybill.yaml")!.replace(/^name: .*/m, `name: ${JSON.stringify(name)}`))
    .set("waybill.schema.json", json(editorSchema()))
    .set(declarationsFile, await typeDeclarations(template))
    .set(".gitignore", "node_modules/\n.waybill/\n/in/\n/out/\n");
}

interface Manifest {
  readonly dependencies?: Record<string, string>;
  readonly devDependencies?: Record<string, string>;
}

/** One that `npm install` has made, with nothing but dependencies, is completed. Any other is the user's own. */
function writeManifest(file: string): void {
  const found = existsSync(file) ? readManifest(file) : undefined;
  if (found && Object.keys(found).join() !== "dependencies") return console.log(`kept    ${file}`);
  const { typescript, "@types/node": nodeTypes } = readManifest(join(home, "package.json")).devDependencies!;
  const manifest = {
    private: true,
    type: "module",
    scripts: { dev: "waybill dev", test: "node --test", typecheck: "waybill types && tsc" },
    // A version would send npm to the registry, for whatever has this name there.
    dependencies: { waybill: `file:${home}`, ...found?.dependencies },
    devDependencies: { "@types/node": nodeTypes, typescript },
  };
  writeFileSync(file, json(manifest));
  console.log(`${found ? "changed" : "created"} ${file}`);
}

function readManifest(file: string): Manifest {
  try {
    return JSON.parse(readFileSync(file, "utf8")) as Manifest;
  } catch {
    return {};
  }
}

function json(value: unknown): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}

/** So that the tests and the editor find the library before anything has been installed. */
function linkLibrary(folder: string): void {
  const link = join(folder, "node_modules", "waybill");
  mkdirSync(dirname(link), { recursive: true });
  if (!existsSync(link)) symlinkSync(home, link, "junction");
}
