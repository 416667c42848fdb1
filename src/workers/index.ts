export { offload, stepsInline, type Jobs } from "./offload.ts";
export { WorkerPool } from "./worker-pool.ts";
export { tryOut } from "./try-out.ts";
