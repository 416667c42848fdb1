// A thread of each worker. When the node is killed, a worker that is stuck in a loop would never hear of it.
import { workerData } from "node:worker_threads";

setInterval(() => process.ppid !== workerData && process.kill(process.pid, "SIGKILL"), 1_000);
