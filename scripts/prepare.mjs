// npm also runs this for each project that depends on this folder by its path, as one from `waybill init` does.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const isForAnotherProject = process.env.npm_config_local_prefix !== process.cwd();
if (!isForAnotherProject || !existsSync("dist/types")) execSync("npm run --silent build", { stdio: "inherit" });
