export { offload } from "./offload.ts";
export { WorkerPool } from "./worker-pool.ts";
