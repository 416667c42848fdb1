// Runs one peer or ceiling in its own process: node child.mjs <system> <workload> <store> <port>
import { standard } from "./front.mjs";

const [name, workload, store] = process.argv.slice(2);
const port = Number(process.argv[5]);
const { main } = await import(`../systems/${name}.mjs`);
await main({ workload, store, port, front: standard(port) });
console.log("ready");
