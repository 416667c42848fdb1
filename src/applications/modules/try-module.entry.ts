import { parentPort, workerData } from "node:worker_threads";
import { evaluateModule } from "./evaluate-module.ts";
import { outlineOf } from "./outline.ts";
import type { Trial } from "./try-module.ts";

const { built, path, baseFolder } = workerData as Trial;
parentPort!.postMessage(outlineOf(await evaluateModule(built, path, baseFolder)));
