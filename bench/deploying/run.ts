// Deploys, upgrades and restarts a generated application: node bench/run.mjs bench/deploying/run.ts [artifacts] [store]
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { promisify } from "node:util";
import { application, message } from "./application.ts";

const [artifacts = "500", store = "store.db"] = process.argv.slice(2);
const cli = resolve("dist/cli.js");
const cwd = mkdtempSync(join(tmpdir(), "waybill-deploying-"));
const options = { cwd, env: { ...process.env, WAYBILL_STORE: store } };
process.on("exit", () => rmSync(cwd, { recursive: true, force: true }));

const waybill = (...args: string[]): Promise<unknown> => promisify(execFile)(process.execPath, [cli, ...args], options);

function write(version: string): void {
  for (const [path, content] of Object.entries(application(Number(artifacts) / 5, version))) {
    mkdirSync(dirname(join(cwd, "app", path)), { recursive: true });
    writeFileSync(join(cwd, "app", path), content);
  }
}

async function timed<T>(what: string, work: () => Promise<T>): Promise<T> {
  const startedAt = performance.now();
  const result = await work();
  console.log(`${what.padEnd(52)} ${((performance.now() - startedAt) / 1000).toFixed(2)} s`);
  return result;
}

async function start(...args: string[]): Promise<{ url: string; stop: () => Promise<unknown> }> {
  const child = spawn(process.execPath, [cli, ...args, "--port", "0", "--admin-port", "0"], options);
  process.on("exit", () => child.kill("SIGKILL"));
  child.stderr.resume();
  const ended = once(child, "exit");
  const [line] = await Promise.race([once(child.stdout, "data"), ended]);
  if (!String(line).startsWith("ready")) throw new Error("The node did not start.");
  return { url: String(line).split(" ")[1], stop: () => (child.kill(), ended) };
}

async function passOne(url: string): Promise<void> {
  const out = join(cwd, "app/out");
  const sent = (): number => (existsSync(out) ? readdirSync(out).filter((name) => name.endsWith(".xml")).length : 0);
  const before = sent();
  const { status } = await fetch(`${url}/I0`, { method: "POST", body: message });
  if (status !== 202) throw new Error(`The message was answered with ${status}.`);
  while (sent() === before) await pause(5);
}

write("1");
await timed("export", () => waybill("export", "app"));
await timed("deploy the folder", () => waybill("deploy", "app"));
const node = await timed("restart with `host`, until ready", () => start("host"));
await timed("  then the first message, through an orchestration", () => passOne(node.url));
write("2");
await timed("upgrade beside the node, until it runs a message", () =>
  waybill("deploy", "app").then(() => passOne(node.url)),
);
await timed("stop one port", () => waybill("ports", "stop", "I1Out"));
await node.stop();
await (await timed("restart with `run`, until ready", () => start("run", "app"))).stop();
