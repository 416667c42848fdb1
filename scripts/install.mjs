// Installs the locked dependencies unless they are there already, so that `npm start` and `npm test` work alone.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const readJson = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {});

const { packages } = readJson("package-lock.json");
const wanted = Object.keys({ ...packages[""].dependencies, ...packages[""].devDependencies });
const isInstalled = (name) =>
  readJson(`node_modules/${name}/package.json`).version === packages[`node_modules/${name}`].version;

if (!wanted.every(isInstalled)) {
  console.error("Installing dependencies. This happens once, and takes a few minutes if SQLite has to be compiled.");
  execSync("npm ci --include=dev", { stdio: ["ignore", 2, 2] });
}
