import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { parentPort, workerData } from "node:worker_threads";
import { entryPath } from "../../base/index.ts";
import { evaluateModule, libraryName } from "./evaluate-module.ts";
import { outlineOf } from "./outline.ts";
import type { Trial } from "./try-module.ts";

const { built, path, baseFolder } = workerData as Trial;
if (built.code.includes(libraryName)) await import(pathToFileURL(entryPath("index")).href);
parentPort!.postMessage("ready");
await once(parentPort!, "message");
parentPort!.postMessage(outlineOf(await evaluateModule(built, path, baseFolder)));
