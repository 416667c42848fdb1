import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { until } from "../../conformance/test-node.ts";

const isRoot = process.getuid?.() === 0;
/** Root runs the servers as nobody, so they behave the same for every user, and can alter nothing of the machine. */
export const account = isRoot ? { uid: 65534, gid: 65534 } : { uid: process.getuid?.(), gid: process.getgid?.() };

export const password = "open-sesame";
export const run = (program, ...args) => execFileSync(program, args, { encoding: "utf8", stdio: "pipe" });

/** Gives a server accounts of its own, in place of the machine's. */
export const nssWrapper = existsSync("/usr/lib")
  ? readdirSync("/usr/lib")
      .map((each) => `/usr/lib/${each}/libnss_wrapper.so`)
      .find(existsSync)
  : undefined;

export { freePort } from "../../../base/test-support/free-port.ts";

const answers = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1", () => resolve(socket.destroy())).on("error", () => resolve(false));
  });

/** A temporary folder, and the server processes that run from it on loopback. */
export class TestServer {
  readonly root = mkdtempSync(join(tmpdir(), "waybill-server-"));
  readonly #children: ChildProcess[] = [];
  #folders = 0;

  constructor() {
    chmodSync(this.root, 0o777);
  }

  path(...names: string[]) {
    return join(this.root, ...names);
  }

  write(name: string, lines: string, mode = 0o644) {
    writeFileSync(this.path(name), `${lines.replace(/^ +/gm, "").trim()}\n`, { mode });
    return this.path(name);
  }

  /** A new folder that the server and the test may both write in. */
  folder(name = `folder${this.#folders++}`) {
    mkdirSync(this.path(name), { recursive: true });
    chmodSync(this.path(name), 0o777);
    return this.path(name);
  }

  /** A certificate for 127.0.0.1 that is its own authority. */
  certificate() {
    const [certificate, key] = [this.path("certificate.pem"), this.path("key.pem")];
    const request =
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    run("openssl", ...request.split(" "), "-out", certificate, "-keyout", key);
    chmodSync(key, 0o644);
    return { certificate, key };
  }

  async launch(port: number, [program, ...args]: string[], options: object = account) {
    const child = spawn(program, args, { detached: true, stdio: ["ignore", "pipe", "pipe"], ...options });
    this.#children.push(child);
    let log = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log = (log + text).slice(-4_000)));
    await until(() => child.exitCode !== null || answers(port));
    if (child.exitCode !== null) throw new Error(`${program} ended with ${child.exitCode}:\n${log}`);
  }

  async stop() {
    for (const child of this.#children.filter(({ exitCode }) => exitCode === null)) {
      const exited = once(child, "exit");
      process.kill(-child.pid!, "SIGKILL");
      await exited;
    }
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
