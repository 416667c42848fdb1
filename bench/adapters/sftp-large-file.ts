// One large file from an SFTP folder, through the store, to another, and the most memory that the node held.
// npm run bundle && node bench/run.mjs bench/adapters/sftp-large-file.ts [megabytes]
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { run } from "../../src/adapters/remote/test-support/servers.ts";
import { Sshd } from "../../src/adapters/sftp/test-support/sshd.ts";
import { MiB } from "../../src/base/index.ts";

const megabytes = Number(process.argv[2] ?? 1_024);
const server = new Sshd();
await server.start();
const [inbox, outbox, application] = [server.folder(), server.folder(), server.folder()];
const original = server.path("original");
const block = randomBytes(MiB + 7);
for (let n = 0; n < megabytes; n++) fs.appendFileSync(original, block.subarray(n % 8, MiB + (n % 8)));

const sftp = { adapter: "sftp", ...server.login() };
const settings = {
  receivePorts: {
    In: { locations: { Inbox: { ...sftp, folder: inbox, mask: "*", settleFor: 0, pollEvery: "100ms" } } },
  },
  sendPorts: { Out: { filter: 'BTS.ReceivePortName == "In"', ...sftp, folder: outbox, fileName: "%SourceFileName%" } },
};
fs.writeFileSync(join(application, "waybill.yaml"), JSON.stringify(settings));
process.once("SIGTERM", () => node.kill());
const node = spawn(process.execPath, [resolve("dist/cli.js"), "run", "--port", "0"], {
  cwd: application,
  stdio: ["ignore", "pipe", "inherit"],
});
const exited = once(node, "exit");

/** The peaks of a process and of all below it, added up. */
function peakKilobytes(pid: number | string): number {
  const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
  const own = Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))![1]);
  return [...children].reduce((sum, child) => sum + peakKilobytes(child), own);
}

try {
  await Promise.race([once(node.stdout, "data"), exited]);
  fs.chmodSync(original, 0o666);
  fs.linkSync(original, join(inbox, "large.bin"));
  const startedAt = performance.now();
  while (!fs.existsSync(join(outbox, "large.bin")) && node.exitCode === null) await setTimeout(50);
  const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
  const peak = Math.round(peakKilobytes(node.pid!) / 1024);
  run("cmp", original, join(outbox, "large.bin"));
  console.log(`${megabytes} MB crossed unaltered in ${seconds} s, with at most ${peak} MB resident`);
} finally {
  node.kill();
  await exited;
  await server.stop();
}
