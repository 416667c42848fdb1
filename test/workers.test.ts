import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "undici";
import { expect, test } from "vitest";
import { scratchFolder } from "../src/base/test-support/scratch.ts";
import { drop, eventually, filesIn, instances, startServer, textsIn } from "./support/waybill.ts";

const component = `
import { existsSync, writeFileSync } from "node:fs";
import { defineComponent } from "waybill";

export default defineComponent({
  async execute(_message, { text, withBody, log }) {
    const said = await text();
    if (said === "announce") for (writeFileSync("looping", ""); ; );
    if (said === "unlucky" && !existsSync("killed")) writeFileSync("killed", ""), process.kill(process.pid, "SIGKILL");
    if (said === "loop") for (;;);
    if (said === "hang") await new Promise(() => {});
    if (said === "exit") process.exit(7);
    if (said === "stray") await new Promise(() => setTimeout(() => { throw new Error("Nobody catches this."); }));
    if (said === "hoard") for (const hoard = []; ; ) hoard.push(Buffer.alloc(2 ** 24, 1));
    if (said === "throw") throw new Error("It went wrong.");
    if (said === "many") return (async function* () { for (let n = 0; n < 1200; n++) yield await withBody("part " + n); })();
    if (said === "log") log.warn({}, "Heard from a worker.");
    await new Promise((resolve) => setTimeout(resolve, 5));
    return withBody(said.toUpperCase());
  },
});`;

function appWith(limit: string) {
  const yaml = `
limits: { userCodeMs: ${limit}, userCodeBytes: 300MB }
components: { Shout: shout.ts }
receivePorts:
  In:
    locations:
      Folder: { adapter: file, folder: in, mask: "*", pipeline: [Shout] }
      Web: { adapter: http, route: /in, pipeline: [Shout] }
sendPorts:
  Out: { filter: BTS.ReceivePortName == "In", adapter: file, folder: out }`;
  const cwd = scratchFolder({ "waybill.yaml": yaml, "shout.ts": component });
  return {
    cwd,
    send: (text: string | Buffer, name = String(text)) => drop(join(cwd, "in", name), text),
    out: join(cwd, "out"),
  };
}

const good = Array.from({ length: 40 }, (_, n) => `good ${n}`);

test(
  "a message that crashes its worker, throws or never ends is suspended alone, among good ones",
  { timeout: 120_000 },
  async () => {
    const app = appWith("3s");
    const bad = {
      exit: "worker.crashed",
      stray: "worker.crashed",
      hang: "limit.too-slow",
      loop: "limit.too-slow",
      throw: expect.any(String),
    };
    for (const text of [...good.slice(0, 20), ...Object.keys(bad), ...good.slice(20)]) app.send(text);
    const server = await startServer(["run"], app);
    await eventually(
      async () =>
        expect([(await instances(app, "--status", "suspended")).length, filesIn(app.out).length]).toEqual([5, 40]),
      100_000,
    );
    expect((await instances(app)).map(({ code }) => code!).sort()).toEqual(expect.arrayContaining(Object.values(bad)));
    expect(textsIn(app.out).sort()).toEqual(good.map((text) => text.toUpperCase()).sort());
    expect(await server.stop()).toBe(0);
  },
);

test("while one message loops, long before its limit, others flow on, and the node can still stop", async () => {
  const app = appWith("1h");
  const server = await startServer(["run"], app);
  app.send("log");
  await eventually(() =>
    expect([textsIn(app.out), server.log()]).toEqual([["LOG"], expect.stringContaining("Heard from a worker.")]),
  );
  app.send("loop");
  for (const text of good) app.send(text);
  await eventually(() => expect(filesIn(app.out)).toHaveLength(41));
  expect(await server.stop()).toBe(0);
});

test("a message is not blamed when its worker is killed once", async () => {
  const app = appWith("1h");
  app.send("unlucky");
  await startServer(["run"], app);
  await eventually(() => expect(textsIn(app.out)).toEqual(["UNLUCKY"]));
  expect(existsSync(join(app.cwd, "killed"))).toBe(true);
});

test.runIf(process.platform === "linux")(
  "a node that has no descriptors left for a worker pushes back, and goes on",
  async () => {
    const app = appWith("1h");
    const { child, url, log } = await startServer(["run"], app);
    const connection = new Client(url);
    const post = async (body: string) => (await connection.request({ method: "POST", path: "/in", body })).statusCode;
    const allow = (files: number) => execFileSync("prlimit", [`--pid=${child.pid}`, `--nofile=${files}:`]);
    expect(await post("first")).toBe(202);
    allow(3);
    expect(await post("unlucky")).toBe(503);
    await eventually(() => expect(log()).toContain("EMFILE"));
    allow(1_024);
    await eventually(async () => expect(await post("last")).toBe(202));
    await connection.destroy();
  },
);

test.runIf(process.platform === "linux")("a message that takes memory without end is suspended", async () => {
  const app = appWith("1h");
  app.send("hoard");
  await startServer(["run"], app);
  await eventually(async () =>
    expect(await instances(app)).toMatchObject([{ code: "worker.crashed", reason: expect.stringContaining("memory") }]),
  );
});

test.runIf(process.platform === "linux")("a worker that loops does not outlive a node that is killed", async () => {
  const app = appWith("1h");
  const { child, stop } = await startServer(["run"], app);
  const [worker] = readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8").split(" ");
  app.send("announce");
  await eventually(() => expect(existsSync(join(app.cwd, "looping"))).toBe(true));
  await stop("SIGKILL");
  // Where nothing reaps orphans, it stays as a zombie, which has no program.
  await eventually(() => expect(existsSync(`/proc/${worker}/exe`)).toBe(false));
});

test("large bodies and long batches cross to a worker and back whole", async () => {
  const app = appWith("60s");
  const large = Buffer.alloc(3_000_000, "abcdefg");
  await startServer(["run"], app);
  app.send(large, "large");
  await eventually(() =>
    expect(textsIn(app.out).map((text) => text === large.toString().toUpperCase())).toEqual([true]),
  );
  app.send("many");
  await eventually(() => expect(filesIn(app.out)).toHaveLength(1_201));
  expect(textsIn(app.out).slice(1)).toEqual(Array.from({ length: 1_200 }, (_, n) => `part ${n}`));
});
