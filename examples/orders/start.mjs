// `npm start`: runs this example, and says what to try once it is ready.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const here = "examples/orders";
const server = spawn(process.execPath, ["dist/cli.js", "dev", here, ...process.argv.slice(2)], {
  stdio: ["ignore", "pipe", "inherit"],
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => server.kill(signal));
server.on("exit", (code) => (process.exitCode = code ?? 1));

for await (const line of createInterface(server.stdout)) {
  console.log(line);
  const [, url] = /^ready (\S+)/.exec(line) ?? [];
  if (!url) continue;
  console.log(`Try:  cp ${here}/samples/order-eu.xml ${here}/in/    (it lands in ${here}/out/eu)`);
  console.log(`Or:   curl --data-binary @${here}/samples/order-us.xml ${url}/orders    (it lands in ${here}/out/us)`);
  // The server prints a login link by itself, but only on a terminal.
  if (!process.stderr.isTTY) console.log("For a link that logs in to the console:  node dist/cli.js console");
}
