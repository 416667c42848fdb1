import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";
import { entryPath } from "../../src/base/index.ts";
import { allInstances, type Instance } from "../../src/operations/index.ts";
import { isPostgresAddress, openStore } from "../../src/stores/index.ts";

export interface Where {
  readonly cwd: string;
  readonly env?: Record<string, string>;
  /** For standard input. */
  readonly input?: string;
}

const environment = ({ env }: Where) => ({ ...process.env, WAYBILL_STORE: "", ...env });

/** Runs the built command to its end. */
export function waybill(args: readonly string[], where: Where) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const options = { cwd: where.cwd, env: environment(where), maxBuffer: 1e9 };
    const child = execFile(process.execPath, [entryPath("cli"), ...args], options, (_error, stdout, stderr) =>
      resolve({ code: child.exitCode ?? -1, stdout, stderr }),
    );
    if (where.input !== undefined) child.stdin!.end(where.input);
    onTestFinished(() => void child.kill("SIGKILL"));
  });
}

/** Tests poll for the plain list, so that is read from the store: starting the command each time would slow the node. */
export async function instances(where: Where, ...args: string[]): Promise<Instance[]> {
  if (args.length > 0) return JSON.parse((await waybill(["instances", "list", "--json", ...args], where)).stdout);
  const address = where.env?.WAYBILL_STORE || ".waybill/store.db";
  const store = await openStore(isPostgresAddress(address) ? address : resolve(where.cwd, address), "inspect");
  try {
    return await allInstances(store, {}, Date.now());
  } finally {
    await store.close();
  }
}

/** Starts `run`, `dev` or `host` on free ports, and resolves when it is ready. It is killed when the test ends. */
export async function startServer(args: readonly string[], where: Where) {
  const ports = [...(args.includes("--port") ? [] : ["--port", "0"]), "--admin-port", "0"];
  const child = spawn(process.execPath, [entryPath("cli"), ...args, ...ports], {
    cwd: where.cwd,
    env: environment(where),
  });
  const exited = once(child, "exit").then(([code]) => code as number | null);
  const stop = (signal: NodeJS.Signals = "SIGTERM") => (child.kill(signal), exited);
  onTestFinished(async () => {
    await stop("SIGKILL");
  });
  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => (log += text));
  const failed = once(child, "close").then(() =>
    Promise.reject(new Error(`The server ended before it was ready:\n${log}`)),
  );
  const [line] = await Promise.race([once(child.stdout, "data"), failed]);
  const [, url, adminUrl] = /^ready (\S+) console (\S+)/.exec(String(line))!;
  const post = (path: string, body: string | Buffer, headers?: Record<string, string>) =>
    fetch(url + path, { method: "POST", body, headers });
  return { url, adminUrl, child, exited, stop, post, log: () => log };
}

export interface Received {
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

/** A partner on loopback. `answer` gives a status, or a status and a body; if it never resolves, the partner hangs. */
export async function startPartner(
  answer: (request: Received) => number | [number, string] | Promise<number | [number, string]> = () => 200,
) {
  const received: Received[] = [];
  const server = createServer((request, response) => {
    void buffer(request).then(
      async (bytes) => {
        const one = { path: request.url!, headers: request.headers, body: bytes.toString() };
        received.push(one);
        const [status, body] = [await answer(one)].flat() as [number, string?];
        response.writeHead(status, { "content-type": "text/xml" }).end(body);
      },
      () => {},
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, received };
}

/** Retries until `check` stops throwing. */
export const eventually = <T>(check: () => T | Promise<T>, timeout = 30_000) =>
  vi.waitFor(check, { timeout, interval: 50 });

/** Moves a file in whole. */
export function drop(path: string, content: string | Buffer) {
  mkdirSync(dirname(path), { recursive: true });
  const beside = `${dirname(path)}.in-transit`;
  writeFileSync(beside, content);
  renameSync(beside, path);
}

export const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder).sort() : []);

/** The finished files of a folder, in the order of their names. */
export function filesIn(folder: string): Buffer[] {
  return namesIn(folder)
    .filter((name) => !/^\.|\.tmp$/.test(name))
    .map((name) => readFileSync(join(folder, name)));
}

export const textsIn = (folder: string) => filesIn(folder).map(String);
