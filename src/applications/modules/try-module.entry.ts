import { parentPort, workerData } from "node:worker_threads";
import { evaluateModule } from "./evaluate-module.ts";
import type { Trial } from "./try-module.ts";

const { built, path, baseFolder } = workerData as Trial;
await evaluateModule(built, path, baseFolder);
parentPort!.postMessage("loaded");
